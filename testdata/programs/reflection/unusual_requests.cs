// Reflection's answers to null, to the wrong kind of type, and to what is defined twice.
using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

Assembly own = typeof(Leaf).Assembly;
foreach (string name in new[] { null, "", "absent" })
{
    Show($"resource '{name}'", () => own.GetManifestResourceStream(name));
    Show($"resource info '{name}'", () => own.GetManifestResourceInfo(name));
}

Show("map of an interface", () => typeof(IList).GetInterfaceMap(typeof(IEnumerable)));
Show("map for a class", () => typeof(Leaf).GetInterfaceMap(typeof(object)));
Show("map for a stranger", () => typeof(Leaf).GetInterfaceMap(typeof(IList)));

var sealedOverride = typeof(Leaf).GetMethod("ToString").CreateDelegate<Func<Leaf, string>>();
Show("sealed override", () => sealedOverride(new Leaf()));
Show("sealed override on null", () => sealedOverride(null));
Show("plain method on null", () => typeof(Leaf).GetMethod("Plain").CreateDelegate<Func<Leaf, string>>()(null));

Show("lone surrogates", () => string.Join(" ", typeof(Leaf).GetCustomAttribute<NoteAttribute>().Text.Select(c => $"{(int)c:X}")));

var type = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made").DefineType("T");
var method = type.DefineMethod("M", MethodAttributes.Public | MethodAttributes.Static, null, [typeof(int)]);
method.GetILGenerator().Emit(OpCodes.Ret);
var earlier = method.DefineParameter(1, ParameterAttributes.Optional, "earlier");
earlier.SetConstant(7);
earlier.SetCustomAttribute(new(typeof(NoteAttribute).GetConstructors()[0], ["note"]));
method.DefineParameter(1, ParameterAttributes.None, "later");
var parameter = type.CreateType().GetMethod("M").GetParameters()[0];
Show("defined twice", () => $"{parameter.Name} {parameter.HasDefaultValue} {parameter.IsDefined(typeof(NoteAttribute))}");

static void Show(string name, Func<object> ask)
{
    try { Console.WriteLine($"{name}: {ask() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name} {e.Message}"); }
}

public class NoteAttribute(string text) : Attribute { public string Text => text; }

[Note("a\uDABC\uD7FF\uD83D\uDE00\uDFFF")]
sealed class Leaf
{
    public override string ToString() => "leaf";
    public string Plain() => "plain";
}
