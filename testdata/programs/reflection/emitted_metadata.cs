// What Reflection.Emit makes of pseudo-attributes and reserved flags, and the calls in a dynamic method that take no stack.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
foreach (var mark in new[]
{
    Mark<SerializableAttribute>([]), Mark<ComImportAttribute>([]), Mark<SpecialNameAttribute>([]), Mark<InAttribute>([]),
    Mark<StructLayoutAttribute>([LayoutKind.Explicit], ("CharSet", CharSet.Unicode), ("Pack", 2), ("Size", 6)),
    Mark<StructLayoutAttribute>([(short)0]), Mark<StructLayoutAttribute>([(LayoutKind)1]), Mark<StructLayoutAttribute>([LayoutKind.Auto], ("Pack", 3)),
    Mark<GuidAttribute>(["01020304-0506-0708-090a-0b0c0d0e0f10"]), Mark<GuidAttribute>(["none"]),
    Mark<System.Security.SuppressUnmanagedCodeSecurityAttribute>([]),
})
    Show("type", () => Make(t => t.SetCustomAttribute(mark)) is { StructLayoutAttribute: var layout } type
        ? $"{type.Attributes}; {layout.Pack} {layout.Size}; {Marks(type.CustomAttributes)}; {type.GUID}" : null);

foreach (var mark in new[]
{
    Mark<NonSerializedAttribute>([]), Mark<FieldOffsetAttribute>([-1]), Mark<MarshalAsAttribute>([UnmanagedType.ByValArray]),
    Mark<MarshalAsAttribute>([UnmanagedType.ByValTStr]), Mark<MarshalAsAttribute>([(short)UnmanagedType.LPWStr]),
    Mark<MarshalAsAttribute>([UnmanagedType.ByValArray], ("SizeConst", 300), ("ArraySubType", UnmanagedType.I2)),
    Mark<MarshalAsAttribute>([UnmanagedType.ByValArray], ("SizeConst", -1)),
})
    Show("field", () => Make(t => t.DefineField("f", typeof(int[]), FieldAttributes.Public).SetCustomAttribute(mark)).GetField("f") is var field
        ? $"{field.Attributes}; {Marks(field.CustomAttributes)}" : null);

foreach (var mark in new[]
{
    Mark<InAttribute>([]), Mark<OutAttribute>([]), Mark<OptionalAttribute>([]), Mark<MarshalAsAttribute>([UnmanagedType.LPArray]),
    Mark<MarshalAsAttribute>([UnmanagedType.LPArray], ("SizeConst", 2)), Mark<MarshalAsAttribute>([UnmanagedType.ByValArray], ("SizeConst", 2)),
    Mark<MarshalAsAttribute>([UnmanagedType.LPArray], ("SizeParamIndex", (short)1), ("ArraySubType", UnmanagedType.U1)),
    Mark<MarshalAsAttribute>([UnmanagedType.CustomMarshaler], ("MarshalType", "Some"), ("MarshalCookie", "crumb")),
    Mark<MarshalAsAttribute>([UnmanagedType.CustomMarshaler]),
})
    Show("parameter", () => Make(t => Method(t).DefineParameter(1, 0, "p").SetCustomAttribute(mark)).GetMethod("M").GetParameters()[0] is var p
        ? $"{p.Attributes}; {Marks(p.CustomAttributes)}" : null);

foreach (var mark in new[]
{
    Mark<PreserveSigAttribute>([]), Mark<MethodImplAttribute>([]), Mark<MethodImplAttribute>([(short)8]),
    Mark<MethodImplAttribute>([MethodImplOptions.Synchronized | MethodImplOptions.AggressiveInlining]), Mark<SerializableAttribute>([]),
})
    Show("method", () => Make(t => Method(t).SetCustomAttribute(mark)).GetMethod("M") is var m
        ? $"{m.Attributes}; {m.MethodImplementationFlags}; {Marks(m.CustomAttributes)}" : null);

foreach (var mark in new[]
{
    Mark<DllImportAttribute>(["libc"]), Mark<DllImportAttribute>([""]), Mark<DllImportAttribute>(["libc"], ("PreserveSig", false), ("BestFitMapping", false)),
    Mark<DllImportAttribute>(["libc"], ("EntryPoint", "labs"), ("CharSet", CharSet.Unicode), ("SetLastError", true), ("ExactSpelling", true),
        ("CallingConvention", CallingConvention.Cdecl), ("BestFitMapping", true), ("ThrowOnUnmappableChar", true)),
})
    Show("import", () => Make(t => t.DefineMethod("abs", Static, typeof(int), [typeof(int)]).SetCustomAttribute(mark)).GetMethod("abs") is var m
        ? $"{m.Attributes}; {m.MethodImplementationFlags}; {Marks(m.CustomAttributes)}" : null);

Show("reserved flags", () => Make(t => t.DefineProperty("P", PropertyAttributes.HasDefault, typeof(int), []).SetSetMethod(Method(t))).GetProperty("P").Attributes);
Show("a constant is replaced", () => Make(t =>
{
    var field = t.DefineField("f", typeof(int), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
    field.SetConstant(1);
    field.SetConstant(2);
}).GetField("f").GetValue(null));
Show("a parameter is defined again", () => Make(t =>
{
    var method = Method(t);
    method.DefineParameter(1, ParameterAttributes.In, "first");
    method.DefineParameter(1, ParameterAttributes.Out, "second");
}).GetMethod("M").GetParameters()[0] is var p ? $"{p.Name} {p.Attributes}" : null);
Show("the module", () => Make(_ => { }).Module.FullyQualifiedName);

// So many frames would overflow the stack.
var count = Expression.Parameter(typeof(int));
var next = Expression.Field(null, typeof(Chain), nameof(Chain.Next));
Chain.Next = Expression.Lambda<Func<int, string>>(Expression.Condition(Expression.Equal(count, Expression.Constant(0)),
    Expression.Constant("bottom"), Expression.Invoke(next, Expression.Decrement(count))), count).Compile();
Show("an expression calls itself", () => Chain.Next(3_000_000));
Show("a dynamic method calls itself", () =>
{
    var method = new DynamicMethod("Down", typeof(int), [typeof(int)]);
    var il = method.GetILGenerator();
    var again = il.DefineLabel();
    il.Emit(OpCodes.Ldarg_0);
    il.Emit(OpCodes.Brtrue, again);
    il.Emit(OpCodes.Ldc_I4_7);
    il.Emit(OpCodes.Ret);
    il.MarkLabel(again);
    il.Emit(OpCodes.Ldarg_0);
    il.Emit(OpCodes.Ldc_I4_1);
    il.Emit(OpCodes.Sub);
    il.Emit(OpCodes.Call, method);
    il.Emit(OpCodes.Ret);
    return method.CreateDelegate<Func<int, int>>()(3_000_000);
});
Show("a frame that is referred to stays", () =>
{
    var local = Expression.Variable(typeof(int));
    Reader read = (ref int value) => Chain.Next(10) + value;
    var body = Expression.Block([local], Expression.Assign(local, Expression.Constant(5)), Expression.Invoke(Expression.Constant(read), local));
    return Expression.Lambda<Func<string>>(body).Compile()();
});

static Type Make(Action<TypeBuilder> fill)
{
    var type = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made").DefineType("T");
    fill(type);
    return type.CreateType();
}

static MethodBuilder Method(TypeBuilder type)
{
    var method = type.DefineMethod("M", Static, null, [typeof(int[])]);
    method.GetILGenerator().Emit(OpCodes.Ret);
    return method;
}

static string Marks(System.Collections.Generic.IEnumerable<CustomAttributeData> all) =>
    string.Concat(all).Replace("System.Runtime.InteropServices.", "");

static CustomAttributeBuilder Mark<T>(object[] arguments, params (string Name, object Value)[] named) =>
    new(typeof(T).GetConstructor(Type.GetTypeArray(arguments)), arguments, [.. named.Select(n => typeof(T).GetField(n.Name))], [.. named.Select(n => n.Value)]);

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

delegate string Reader(ref int value);

public static class Chain
{
    public static Func<int, string> Next;
}
