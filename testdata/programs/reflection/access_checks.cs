// Which code may name which types and members: strangers, heirs, friends, and dynamic methods.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Friend"), InternalsVisibleTo("Signed, PublicKey=00000000000000000400000000000000")]

const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
string own = typeof(Vault).Assembly.GetName().Name;
var uses = new List<(string Name, Action<ILGenerator> Emit)>();
void Use(string name, params object[] code) => uses.Add((name, il =>
{
    for (int i = 0; i < code.Length; i++)
        switch (code[i], code.ElementAtOrDefault(i + 1))
        {
            case (OpCode op, Type type): il.Emit(op, type); break;
            case (OpCode op, FieldInfo field): il.Emit(op, field); break;
            case (OpCode op, MethodInfo method): il.Emit(op, method); break;
            case (OpCode op, ConstructorInfo constructor): il.Emit(op, constructor); break;
            case (OpCode op, _): il.Emit(op); break;
        }
}));
foreach (string name in new[] { "Private", "Internal", "Protected", "Either", "Both", "Public" })
{
    Use(name + " field", OpCodes.Ldsfld, typeof(Vault).GetField(name + "Field", Any), OpCodes.Pop);
    Use(name + " method", OpCodes.Call, typeof(Vault).GetMethod(name, Any));
    Use(name + " type", OpCodes.Ldnull, OpCodes.Isinst, typeof(Vault).GetNestedType(name + "Type", Any), OpCodes.Pop);
}
MethodInfo secret = typeof(Vault).GetMethod("Private", Any);
Use("protected, on the base", OpCodes.Newobj, typeof(Vault).GetConstructor([]), OpCodes.Callvirt, typeof(Vault).GetMethod("Guarded", Any));
Use("private constructor", OpCodes.Ldnull, OpCodes.Newobj, typeof(Vault).GetConstructor(Any, [typeof(string)]), OpCodes.Pop);
Use("protected constructor", OpCodes.Ldnull, OpCodes.Newobj, typeof(Vault).GetConstructor(Any, [typeof(Type)]), OpCodes.Pop);
Use("public method of an internal type", OpCodes.Call, typeof(Hidden).GetMethod("Public"));
Use("public field of an internal type", OpCodes.Ldsfld, typeof(Hidden).GetField("Field"), OpCodes.Pop);
Use("internal type argument", OpCodes.Newobj, typeof(List<Hidden>).GetConstructor([]), OpCodes.Pop);
Use("internal method argument", OpCodes.Call, typeof(Array).GetMethod("Empty").MakeGenericMethod(typeof(Hidden)), OpCodes.Pop);
Use("internal element", OpCodes.Ldc_I4_0, OpCodes.Newarr, typeof(Hidden), OpCodes.Pop);
Use("internal grid", OpCodes.Ldc_I4_0, OpCodes.Dup, OpCodes.Newobj, typeof(Hidden[,]).GetConstructors()[0], OpCodes.Pop);
Use("token of a type", OpCodes.Ldtoken, typeof(Hidden), OpCodes.Pop);
Use("token of a method", OpCodes.Ldtoken, secret, OpCodes.Pop);
Use("token of a field", OpCodes.Ldtoken, typeof(Vault).GetField("PrivateField", Any), OpCodes.Pop);
Use("function pointer", OpCodes.Ldftn, secret, OpCodes.Pop);
Use("size", OpCodes.Sizeof, typeof(HiddenValue), OpCodes.Pop);
Use("box", OpCodes.Ldc_I4_0, OpCodes.Box, typeof(HiddenEnum), OpCodes.Pop);
Use("cast", OpCodes.Ldnull, OpCodes.Castclass, typeof(Hidden), OpCodes.Pop);
Use("element", OpCodes.Call, typeof(Vault).GetMethod("Values", Any), OpCodes.Ldc_I4_0, OpCodes.Ldelem, typeof(HiddenValue), OpCodes.Pop);
Use("address of an element", OpCodes.Call, typeof(Vault).GetMethod("Values", Any), OpCodes.Ldc_I4_0, OpCodes.Ldelema, typeof(HiddenValue), OpCodes.Pop);
uses.Add(("local", il => il.DeclareLocal(typeof(HiddenValue))));
uses.Add(("initobj", il =>
{
    il.Emit(OpCodes.Ldloca, il.DeclareLocal(typeof(HiddenValue)));
    il.Emit(OpCodes.Initobj, typeof(HiddenValue));
}));
uses.Add(("catch", il =>
{
    il.BeginExceptionBlock();
    il.Emit(OpCodes.Call, typeof(Vault).GetMethod("Public"));
    il.BeginCatchBlock(typeof(HiddenException));
    il.EndExceptionBlock();
}));
uses.Add(("not reached", il =>
{
    var end = il.DefineLabel();
    il.Emit(OpCodes.Ldsfld, typeof(Vault).GetField("PublicField"));
    il.Emit(OpCodes.Brfalse, end);
    il.Emit(OpCodes.Call, secret);
    il.MarkLabel(end);
}));
uses.Add(("caught in the same method", il =>
{
    il.BeginExceptionBlock();
    il.Emit(OpCodes.Call, secret);
    il.BeginCatchBlock(typeof(MethodAccessException));
    il.EndExceptionBlock();
}));

var users = new (string Name, Func<Action<ILGenerator>, Action> Make)[]
{
    ("stranger", emit => InType("Stranger", null, emit)),
    ("heir", emit => InType("Stranger", typeof(Vault), emit)),
    ("friend", emit => InType("friend", null, emit)),
    ("friendly heir", emit => InType("Friend", typeof(Vault), emit)),
    ("unsigned", emit => InType("Signed", null, emit)),
    ("intruder", emit => InType("Stranger", null, emit, ignored: own)),
    ("anonymous", emit => InMethod(new("M", null, []), emit)),
    ("skipping", emit => InMethod(new("M", null, [], restrictedSkipVisibility: true), emit)),
    ("module", emit => InMethod(new("M", null, [], typeof(Vault).Module), emit)),
    ("owned", emit => InMethod(new("M", null, [], typeof(Vault)), emit)),
    ("foreign", emit => InMethod(new("M", null, [], typeof(Uri)), emit)),
    ("foreign, skipping", emit => InMethod(new("M", null, [], typeof(Uri), skipVisibility: true), emit)),
};
Console.WriteLine("users: " + string.Join(" | ", users.Select(user => user.Name)));
foreach (var use in uses)
    Console.WriteLine($"{use.Name}: {string.Join(" ", users.Select(user => Outcome(() => user.Make(use.Emit)())))}");
foreach (int index in new[] { 0, 1, 2 })
    try { InType("Stranger", null, uses[index].Emit)(); }
    catch (Exception e) { Console.WriteLine(e.Message); }

foreach (string name in new[] { "Stranger", "Friend" })
    foreach (var constructor in typeof(Marks).GetNestedTypes(Any).Append(typeof(HiddenAttribute)).OrderBy(t => t.Name).Select(t => t.GetConstructors(Any)[0]))
    {
        var type = Module(name).DefineType("T");
        type.SetCustomAttribute(constructor, [1, 0, 0, 0]);
        Console.WriteLine($"{name} shows {constructor.DeclaringType.Name}: {type.CreateType().GetCustomAttributes(false).Length}");
    }

static string Outcome(Action run)
{
    try { run(); return "ok"; }
    catch (Exception e) { return e.GetType().Name.Replace("Exception", "").Replace("Access", ""); }
}

static ModuleBuilder Module(string name) => AssemblyBuilder.DefineDynamicAssembly(new(name), AssemblyBuilderAccess.Run).DefineDynamicModule(name);

static Action InType(string assembly, Type parent, Action<ILGenerator> emit, string ignored = null)
{
    var module = Module(assembly);
    if (ignored != null)
        ((AssemblyBuilder)module.Assembly).SetCustomAttribute(new(typeof(IgnoresAccessChecksToAttribute).GetConstructors()[0], [ignored]));
    var type = module.DefineType("T", TypeAttributes.Public, parent);
    var il = type.DefineMethod("M", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator();
    emit(il);
    il.Emit(OpCodes.Ret);
    return type.CreateType().GetMethod("M").CreateDelegate<Action>();
}

static Action InMethod(DynamicMethod method, Action<ILGenerator> emit)
{
    emit(method.GetILGenerator());
    method.GetILGenerator().Emit(OpCodes.Ret);
    return method.CreateDelegate<Action>();
}

class Hidden
{
    public static int Field;
    public static void Public() { }
}

struct HiddenValue;
enum HiddenEnum;
class HiddenException : Exception;
class HiddenAttribute : Attribute;

public class Marks
{
    public class Open : Attribute;
    class Private : Attribute;
    internal class Internal : Attribute;
    public class InternalConstructor : Attribute { internal InternalConstructor() { } }
}

public class Vault
{
    public Vault() { }
    Vault(string _) { }
    protected Vault(Type _) { }
    protected void Guarded() { }
    public static Array Values() => new HiddenValue[1];

    static int PrivateField;
    internal static int InternalField;
    protected static int ProtectedField;
    protected internal static int EitherField;
    private protected static int BothField;
    public static int PublicField;

    static void Private() { }
    internal static void Internal() { }
    protected static void Protected() { }
    protected internal static void Either() { }
    private protected static void Both() { }
    public static void Public() { }

    class PrivateType;
    internal class InternalType;
    protected class ProtectedType;
    protected internal class EitherType;
    private protected class BothType;
    public class PublicType;
}

namespace System.Runtime.CompilerServices
{
    public class IgnoresAccessChecksToAttribute(string assemblyName) : Attribute
    {
        public string AssemblyName => assemblyName;
    }
}
