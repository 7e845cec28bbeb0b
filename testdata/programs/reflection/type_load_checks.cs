// The definitions that the type loader refuses, beside lawful ones that resemble them.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.MethodAttributes;
using static System.Reflection.GenericParameterAttributes;

const MethodAttributes Overrides = Public | Virtual, Explicit = Private | Virtual | Final | NewSlot, Promised = Public | Virtual | Abstract | NewSlot;
const TypeAttributes Face = TypeAttributes.Interface | TypeAttributes.Abstract, Sealed = TypeAttributes.Sealed;
const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

Check("an internal base", _ => { }, typeof(Hidden));
Check("a base with an internal argument", _ => { }, typeof(List<Hidden>));
Check("an internal interface", t => t.AddInterfaceImplementation(typeof(IHidden)));
Check("an interface with an internal argument", t => t.AddInterfaceImplementation(typeof(IMarker<Hidden>)));
Check("a protected base of the outer type's", t =>
{
    var nested = t.DefineNestedType("N", TypeAttributes.NestedPublic, Base.Guarded);
    t.CreateType();
    nested.CreateType();
}, typeof(Base));
Check("a protected base", _ => { }, Base.Guarded);
Check("a field of an internal class", t => t.DefineField("f", typeof(Hidden), 0));
Check("a field of an internal struct", t => t.DefineField("f", typeof(HiddenValue), 0));
Check("a static field of an internal struct", t => t.DefineField("f", typeof(HiddenValue), FieldAttributes.Static));
Check("an internal constraint", t => t.DefineGenericParameters("T")[0].SetInterfaceConstraints(typeof(IHidden)));
Check("an internal parameter", t => Method(t, "M", Public, typeof(Hidden)));
Check("Array as a base", _ => { }, typeof(Array), TypeAttributes.Abstract);
Check("Delegate as a base", _ => { }, typeof(Delegate), TypeAttributes.Abstract);
Check("a struct that is not sealed", _ => { }, typeof(ValueType));
Check("an abstract struct", _ => { }, typeof(ValueType), Sealed | TypeAttributes.Abstract);
Check("a base that breaks a constraint", t => t.SetParent(typeof(Picky<>).MakeGenericType(t.DefineGenericParameters("T"))));
Check("a base that keeps it", t =>
{
    var parameter = t.DefineGenericParameters("T")[0];
    parameter.SetInterfaceConstraints(typeof(IDisposable));
    t.SetParent(typeof(Picky<>).MakeGenericType(parameter));
});
Check("an argument that breaks one", t =>
    t.SetParent(typeof(List<>).MakeGenericType(typeof(Picky<>).MakeGenericType(t.DefineGenericParameters("T")))));
Check("a field that breaks one", t => t.DefineField("f", typeof(Nullable<>).MakeGenericType(t.DefineGenericParameters("T")), 0));
Check("circular constraints", t =>
{
    var parameters = t.DefineGenericParameters("A", "B");
    parameters[0].SetBaseTypeConstraint(parameters[1]);
    parameters[1].SetBaseTypeConstraint(parameters[0]);
});
Check("an ever larger interface", t =>
    t.AddInterfaceImplementation(typeof(IMarker<>).MakeGenericType(t.MakeGenericType(t.MakeGenericType(t.DefineGenericParameters("T"))))));
Check("an ever larger base", t =>
    t.SetParent(typeof(List<>).MakeGenericType(t.MakeGenericType(t.DefineGenericParameters("T")[0].MakeArrayType()))));
Check("itself as an argument", t => t.SetParent(typeof(List<>).MakeGenericType(t.MakeGenericType(t.DefineGenericParameters("T")))));

Check("a narrower override", t => Method(t, "Open", Family | Virtual), typeof(Base));
Check("a wider override", t => Method(t, "Guard", Overrides), typeof(Base));
Check("protected for protected internal", t => Method(t, "Either", Family | Virtual), typeof(Base));
Check("internal for protected", t => Method(t, "Guard", MethodAttributes.Assembly | Virtual), typeof(Base));
Check("an override of an internal method", t => Method(t, "Inner", MethodAttributes.Assembly | Virtual), typeof(Base));
Check("an explicit one", t => Override(t, Method(t, "M", Explicit), typeof(Base), "Inner"), typeof(Base));
Check("a narrower explicit override", t => Override(t, Method(t, "M", Explicit), typeof(Base), "Open"), typeof(Base));
Check("of a method that is not virtual", t => Override(t, Method(t, "M", Explicit), typeof(Base), "Plain"), typeof(Base));
Check("by a method that is not virtual", t => Implement(t, Method(t, "M", Private), typeof(IDisposable), "Dispose"));
Check("by a static method", t => Implement(t, Method(t, "M", Private | Static), typeof(IDisposable), "Dispose"));
Check("with other parameters", t => Implement(t, Method(t, "M", Explicit, typeof(int)), typeof(IDisposable), "Dispose"));
Check("with another result", t => Override(t, Method(t, "M", Explicit), typeof(object), "ToString"));
Check("of an interface that it lacks", t => Override(t, Method(t, "M", Explicit), typeof(IDisposable), "Dispose"));
Check("twice", t =>
{
    Implement(t, Method(t, "M", Explicit), typeof(IDisposable), "Dispose");
    Override(t, Method(t, "N", Explicit), typeof(IDisposable), "Dispose");
});
Check("of an internal interface method", t => Implement(t, Method(t, "M", Explicit), typeof(IPartly), "Inner"));
Check("of a static one by an instance", t => Implement(t, Method(t, "M", Explicit), typeof(IStatic), "Make"));
Check("of a static one", t => Implement(t, Method(t, "M", Private | Static), typeof(IStatic), "Make"));
Check("a static one is missing", t => t.AddInterfaceImplementation(typeof(IStatic)));
foreach (var result in new[] { typeof(ArgumentException), typeof(object), typeof(int) })
    foreach (bool isMarked in new[] { false, true })
        Check($"{result.Name} for Exception, marked {isMarked}", t =>
        {
            var m = Method(t, "M", Overrides | NewSlot);
            m.SetReturnType(result);
            if (isMarked)
                m.SetCustomAttribute(new(typeof(PreserveBaseOverridesAttribute).GetConstructor([]), []));
            Override(t, m, typeof(Base), "Fault");
        }, typeof(Base));
Check("a covariant result for an interface", t =>
{
    var m = Method(t, "M", Explicit);
    m.SetReturnType(typeof(string));
    Implement(t, m, typeof(ICloneable), "Clone");
});
foreach (string name in new[] { "Free", "Class", "Struct", "Stream" })
    foreach (var (flags, constraint) in new (GenericParameterAttributes, Type)[]
    {
        (None, null), (ReferenceTypeConstraint, null), (DefaultConstructorConstraint, null), (AllowByRefLike, null),
        (None, typeof(System.IO.Stream)), (None, typeof(IDisposable)), (None, typeof(object)), (None, typeof(ValueType)),
    })
        Check($"{flags} {constraint?.Name} for {name}", t =>
        {
            var parameter = Method(t, name, Overrides).DefineGenericParameters("T")[0];
            parameter.SetGenericParameterAttributes(flags);
            if (constraint is { IsInterface: true })
                parameter.SetInterfaceConstraints(constraint);
            else if (constraint != null)
                parameter.SetBaseTypeConstraint(constraint);
        }, typeof(Base));
Check("no ref structs where they were allowed", t => Method(t, "Spans", Overrides).DefineGenericParameters("T"), typeof(Base));

Check("an abstract method that is not virtual", t => t.DefineMethod("M", Public | Abstract), flags: TypeAttributes.Abstract);
Check("a virtual static method in a class", t => Method(t, "M", Overrides | Static));
Check("a virtual constructor", t => Method(t, ".ctor", Overrides));
Check("a static .ctor", t => Method(t, ".ctor", Public | Static));
Check("an initializer with a parameter", t => Method(t, ".cctor", Static, typeof(int)));
Check("an initializer that is not static", t => Method(t, ".cctor", Public));
Check("a constructor with a result", t => Method(t, ".ctor", Public).SetReturnType(typeof(int)));
Check("a final method that is not virtual", t => Method(t, "M", Public | Final));
Check("a synchronized method of a struct", t => Method(t, "M", Public).SetImplementationFlags(MethodImplAttributes.Synchronized),
    typeof(ValueType), Sealed);
Check("a method of the runtime's", t => t.DefineMethod("M", Public).SetImplementationFlags(MethodImplAttributes.Runtime));
Check("two methods alike", t => { Method(t, "M", Overrides); Method(t, "M", Overrides); });
Check("a delegate with no Invoke", _ => { }, typeof(MulticastDelegate), Sealed);
Check("a delegate that is not sealed", t => t.DefineMethod("Invoke", Overrides).SetImplementationFlags(MethodImplAttributes.Runtime),
    typeof(MulticastDelegate));
Check("a delegate with another method", t => t.DefineMethod("Other", Overrides).SetImplementationFlags(MethodImplAttributes.Runtime),
    typeof(MulticastDelegate), Sealed);

Check("an interface with a field", t => t.DefineField("f", typeof(int), 0), flags: Face);
Check("an interface with a constructor", t => Method(t, ".ctor", Public), flags: Face);
Check("an interface with a layout", _ => { }, flags: Face | TypeAttributes.SequentialLayout);
Check("an interface that overrides and is not final", t => Implement(t, Method(t, "M", Overrides), typeof(IDisposable), "Dispose"), flags: Face);
foreach (var variance in new[] { Covariant, Contravariant })
{
    Type Varying(TypeBuilder t)
    {
        var parameter = t.DefineGenericParameters("T")[0];
        parameter.SetGenericParameterAttributes(variance);
        return parameter;
    }
    Check($"{variance} class", t => Varying(t));
    Check($"{variance} parameter", t => t.DefineMethod("M", Promised, null, [Varying(t)]), flags: Face);
    Check($"{variance} result", t => t.DefineMethod("M", Promised, Varying(t).MakeArrayType(), []), flags: Face);
    Check($"{variance} byref", t => t.DefineMethod("M", Promised, Varying(t).MakeByRefType(), []), flags: Face);
    Check($"{variance} callback", t => t.DefineMethod("M", Promised, null, [typeof(Action<>).MakeGenericType(Varying(t))]), flags: Face);
    Check($"{variance} static", t => Method(t, "M", Public | Static, Varying(t).MakeByRefType()), flags: Face);
    Check($"{variance} base", t => t.AddInterfaceImplementation(typeof(IEnumerable<>).MakeGenericType(Varying(t))), flags: Face);
    Check($"{variance} constraint", t =>
    {
        var own = Varying(t);
        t.DefineMethod("M", Promised).DefineGenericParameters("U")[0].SetBaseTypeConstraint(own);
    }, flags: Face);
}

Check("an override of itself", t => { var m = Method(t, "M", Overrides); t.DefineMethodOverride(m, m); });
Check("an explicit this", t => t.DefineMethod("M", Public, CallingConventions.ExplicitThis).GetILGenerator().Emit(OpCodes.Ret));
Check("an enum", t => t.DefineField("value__", typeof(int), 0), typeof(Enum), Sealed);
Check("an enum with no field", _ => { }, typeof(Enum), Sealed);
Check("an enum of strings", t => t.DefineField("value__", typeof(string), 0), typeof(Enum), Sealed);
Check("an enum with two fields", t => { t.DefineField("a", typeof(int), 0); t.DefineField("b", typeof(int), 0); }, typeof(Enum), Sealed);
Check("an enum with a method", t => { t.DefineField("a", typeof(int), 0); Method(t, "M", Public); }, typeof(Enum), Sealed);
Check("a static span", t => t.DefineField("f", typeof(Span<int>), FieldAttributes.Static));
Check("a static byref", t => t.DefineField("f", typeof(int).MakeByRefType(), FieldAttributes.Static));
Check("a constant of each instance", t => t.DefineField("f", typeof(int), FieldAttributes.Literal));
Check("a struct in itself", t => t.DefineField("f", t, 0), typeof(ValueType), Sealed);
Check("a struct in its own static", t => t.DefineField("f", t, FieldAttributes.Static), typeof(ValueType), Sealed);
Check("an inline array with a size", t =>
{
    t.DefineField("f", typeof(int), 0);
    t.SetCustomAttribute(new(typeof(InlineArrayAttribute).GetConstructors()[0], [2]));
    var layout = typeof(StructLayoutAttribute);
    t.SetCustomAttribute(new(layout.GetConstructor([typeof(LayoutKind)]), [LayoutKind.Auto], [layout.GetField("Size")], [8]));
}, typeof(ValueType), Sealed);

static void Check(string name, Action<TypeBuilder> fill, Type parent = null, TypeAttributes flags = 0) => Show(name, () =>
{
    var module = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
    var type = module.DefineType("T", TypeAttributes.Public | flags, parent);
    if (!type.IsInterface && !type.IsValueType)
        type.DefineConstructor(Public, CallingConventions.Standard, [typeof(long)]).GetILGenerator().Emit(OpCodes.Ret);
    fill(type);
    type.CreateType();
    return "loads";
});

static MethodBuilder Method(TypeBuilder type, string name, MethodAttributes flags, params Type[] parameters)
{
    var method = type.DefineMethod(name, flags, null, parameters);
    method.GetILGenerator().ThrowException(typeof(Exception));
    return method;
}

static void Override(TypeBuilder type, MethodBuilder body, Type owner, string name) => type.DefineMethodOverride(body, owner.GetMethod(name, Any));

static void Implement(TypeBuilder type, MethodBuilder body, Type face, string name)
{
    type.AddInterfaceImplementation(face);
    Override(type, body, face, name);
}

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

class Hidden;
struct HiddenValue;
interface IHidden;
public interface IMarker<T>;
public interface IPartly { internal void Inner(); }
public interface IStatic { static abstract void Make(); }
public class Picky<T> where T : IDisposable;

public class Base
{
    public static Type Guarded => typeof(Nested);
    protected class Nested;
    public void Plain() { }
    public virtual void Open() { }
    protected virtual void Guard() { }
    protected internal virtual void Either() { }
    internal virtual void Inner() { }
    public virtual Exception Fault() => null;
    public virtual void Free<T>() { }
    public virtual void Class<T>() where T : class { }
    public virtual void Struct<T>() where T : struct { }
    public virtual void Stream<T>() where T : System.IO.Stream { }
    public virtual void Spans<T>() where T : allows ref struct { }
}
