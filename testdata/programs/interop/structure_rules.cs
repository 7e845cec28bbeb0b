// Sizes, padding and refusals of structures in native form, and the parameters that take any object or part of an array.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

foreach (var type in typeof(Shapes).GetNestedTypes().OrderBy(t => t.Name, StringComparer.Ordinal))
    Show(type.Name, () =>
    {
        string offsets = string.Join(" ", type.GetFields().Select(f => Marshal.OffsetOf(f.DeclaringType, f.Name)));
        return $"{RuntimeHelpers.SizeOf(type.TypeHandle)} managed, {Marshal.SizeOf(type)} native, at {offsets}, {Bytes(Activator.CreateInstance(type))}";
    });
foreach (var type in new[] { typeof(bool), typeof(char), typeof(decimal), typeof(DateTime), typeof(DayOfWeek), typeof(string), typeof(int[]),
    typeof(void), typeof(int*), typeof(delegate*<void>), typeof(Guid), typeof(Int128), typeof(HandleRef), typeof(object), typeof(TimeSpan) })
    Show($"size of {type}", () => Marshal.SizeOf(type));
Show("size of a generic value", () => Marshal.SizeOf((object)new Pair<int>()));
Show("size of one with a bool", () => Marshal.SizeOf((object)new Pair<bool>()));
Show("a price", () => RoundTrip(new Shapes.Price { A = 12.3456m }).A);
Show("a grid", () => Bytes(new Shapes.Grid { A = new byte[,] { { 1, 2 }, { 3, 4 } } }));
Show("characters", () => Bytes(new Shapes.Letters { A = ['a', 'b', 'c'] }));
Show("characters, read", () => new string(RoundTrip(new Shapes.Letters { A = ['a', 'b', 'c'] }).A));
Show("text is cut", () => Bytes(new Shapes.Text { A = "abcdefg" }));
Show("wide letters are cut", () => Bytes(new Shapes.Text { A = "\u00e9\u00e9\u00e9" }));
Show("a field with no form", () => RoundTrip(new Unfit()));
Show("a handle outside a call", () => RoundTrip(new HoldsHandle { A = new Microsoft.Win32.SafeHandles.SafeFileHandle(5, false) }));
Show("too large", () => Marshal.SizeOf<Huge>());
Show("truths", () => Bytes(new Shapes.Truths { A = [true, false] }));

// Which MarshalAs suits which field.
var natives = Enum.GetValues<UnmanagedType>().Except([CustomMarshaler, VBByRefStr]).ToArray();
foreach (var type in new[] { typeof(bool), typeof(char), typeof(byte), typeof(short), typeof(int), typeof(long), typeof(nint), typeof(float),
    typeof(double), typeof(DayOfWeek), typeof(int*), typeof(string), typeof(StringBuilder), typeof(decimal), typeof(Guid), typeof(DateTime),
    typeof(Shapes.Padded), typeof(Shapes.Parent), typeof(Action), typeof(object), typeof(int[]), typeof(SafeHandle) })
{
    Console.WriteLine($"a field of {type}: " + string.Join(" ", natives.Select(native => SizeAs(type, native, 0) is int n ? $"{native}={n}" : null).OfType<string>()));
    if (type.IsPointer)
        continue;
    var sizes = natives.Prepend((UnmanagedType)0).Except([ByValArray, IUnknown]).GroupBy(native => SizeAs(type.MakeArrayType(), ByValArray, native));
    Console.WriteLine($"elements of {type}: " + string.Join(" ", sizes.OrderByDescending(g => g.Count()).Select((g, i) => $"{(i == 0 ? "most" : string.Join("/", g))}={g.Key}")));
}

var buffer = "abcdef"u8.ToArray();
Show("an array with an offset", () => Native.Fill(new ArrayWithOffset(buffer, 2), 'x', 3) != 0 ? Encoding.ASCII.GetString(buffer) : null);
Show("no array", () => Native.Fill(new ArrayWithOffset(null, 0), 'x', 0));
Show("only inward", () => Native.Length(new ArrayWithOffset(buffer, 2)));
Show("any: null", () => Native.Fill(null, 0, 0));
Show("any: text", () => Native.Length("h\u00e9"));
Show("any: wide text", () => Native.WideLength("abc"));
Show("any: a builder", () => new StringBuilder("abcd") is var text && Native.Fill(text, 'y', 2) != 0 ? text : null);
Show("any: an array", () => new[] { 1, 2 } is var numbers && Native.Fill(numbers, 0, 4) != 0 ? string.Join(" ", numbers) : null);
Show("any: truths", () => new[] { true, true } is var truths && Native.Fill(truths, 0, 4) != 0 ? string.Join(" ", truths) : null);
Show("any: a class", () => new Shapes.Parent { A = 1 } is var parent && Native.Fill(parent, 2, 1) != 0 ? parent.A : null);
Show("any: a box", () => (object)5 is var box && Native.Fill(box, 7, 1) != 0 ? box : null);
Show("any: no layout", () => Native.Length(new object()));
Show("any: objects", () => Native.Length(new object[1]));
Show("a generic delegate", () => Marshal.GetFunctionPointerForDelegate(new Func<int>(() => 0)));
Show("an Int128 by value", () => Native.Wide(0));
Show("a vector by value", () => Native.Vector(default));
Show("a Nullable", () => Native.Maybe(1));
Show("an automatic layout", () => Native.Automatic(default));
Show("a wrong MarshalAs", () => Native.Wrong(1));
Show("a price by value", () => Native.Price(-0.0005m));
Show("a builder that is read", () => Native.Length(new StringBuilder("abc")));
Show("automatic characters", () => Native.AutoLength("abc"));

static int? SizeAs(Type field, UnmanagedType native, UnmanagedType element)
{
    var type = Native.Module.DefineType("S" + Guid.NewGuid(), TypeAttributes.Sealed | TypeAttributes.SequentialLayout, typeof(ValueType));
    (string Name, object Value)[] named = element != 0 ? [("SizeConst", 3), ("ArraySubType", element)] : native is ByValArray or ByValTStr ? [("SizeConst", 3)] : [];
    type.DefineField("f", field, FieldAttributes.Public).SetCustomAttribute(new(typeof(MarshalAsAttribute).GetConstructor([typeof(UnmanagedType)]), [native],
        [.. named.Select(n => typeof(MarshalAsAttribute).GetField(n.Name))], [.. named.Select(n => n.Value)]));
    try { return Marshal.SizeOf(type.CreateType()); }
    catch (ArgumentException) { return null; }
}

static unsafe string Bytes(object value)
{
    var bytes = new byte[Marshal.SizeOf(value) + 1];
    Array.Fill(bytes, (byte)0xEE);
    fixed (byte* start = bytes)
        Marshal.StructureToPtr(value, (nint)start, false);
    return Convert.ToHexString(bytes);
}

static unsafe T RoundTrip<T>(T value)
{
    byte* bytes = stackalloc byte[64];
    Marshal.StructureToPtr(value, (nint)bytes, false);
    return Marshal.PtrToStructure<T>((nint)bytes);
}

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

static class Native
{
    public static ModuleBuilder Module = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
    [DllImport("libc", EntryPoint = "memset")] public static extern nint Fill([In, Out] ArrayWithOffset array, int value, nint count);
    [DllImport("libc", EntryPoint = "strlen")] public static extern nint Length(ArrayWithOffset array);
    [DllImport("libc", EntryPoint = "memset")] public static extern nint Fill([In, Out, MarshalAs(AsAny)] object any, int value, nint count);
    [DllImport("libc", EntryPoint = "strlen")] public static extern nint Length([MarshalAs(AsAny)] object any);
    [DllImport("libc", EntryPoint = "strlen", CharSet = CharSet.Unicode)] public static extern nint WideLength([MarshalAs(AsAny)] object any);
    [DllImport("libc", EntryPoint = "strlen", CharSet = CharSet.Auto)] public static extern nint AutoLength(string text);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Wide(Int128 value);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Vector(Vector64<int> value);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Maybe(int? value);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Automatic(DateTimeOffset value);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Wrong([MarshalAs(I8)] int value);
    [DllImport("libc", EntryPoint = "labs")] public static extern long Price([MarshalAs(Currency)] decimal value);
}

public struct Pair<T> { public T A, B; }
public struct Unfit { public object A; }
public struct HoldsHandle { public SafeHandle A; }
public struct Huge { [MarshalAs(ByValArray, SizeConst = 0x1FFFFFFF)] public long[] A; }

public unsafe class Shapes
{
    public struct Padded { public byte A; public bool B; public byte C; }
    public struct Nested { public byte A; public Padded B; public long C; }
    public struct Plain { public byte A; public int B; }
    public struct HoldsPlain { public bool A; public Plain B; }
    [StructLayout(LayoutKind.Sequential, Size = 12)] public struct Sized { public bool A; }
    [StructLayout(LayoutKind.Sequential, Size = 3)] public struct TooSmall { public long A; public bool B; }
    [StructLayout(LayoutKind.Explicit)] public struct Gapped { [FieldOffset(2)] public bool A; [FieldOffset(9)] public byte B; }
    [StructLayout(LayoutKind.Explicit, Size = 13)] public struct GappedAndSized { [FieldOffset(4)] public int A; }
    [StructLayout(LayoutKind.Sequential)] public class Parent { public int A; public byte B; }
    [StructLayout(LayoutKind.Sequential)] public class Child : Parent { public byte C; }
    [StructLayout(LayoutKind.Sequential)] public class ChildWithBool : Parent { public bool C; }
    [StructLayout(LayoutKind.Explicit)] public class ExplicitChild : Parent { [FieldOffset(2)] public short C; }
    [StructLayout(LayoutKind.Explicit)] public class ExplicitParent { [FieldOffset(0)] public int A; [FieldOffset(4)] public byte B; }
    [StructLayout(LayoutKind.Explicit)] public class ExplicitHeir : ExplicitParent { [FieldOffset(1)] public byte C; }
    [StructLayout(LayoutKind.Sequential)] public class Empty;
    [StructLayout(LayoutKind.Sequential)] public class EmptyHeir : Empty;
    [StructLayout(LayoutKind.Sequential)] public class HeirOfEmpty : EmptyHeir { public bool A; }
    [StructLayout(LayoutKind.Sequential, Size = 1)] public class OneByte;
    [StructLayout(LayoutKind.Sequential)] public class HeirOfOneByte : OneByte { public byte A; }
    public struct HoldsClass { public byte A; public Parent B; public Empty C; }
    public struct Wide { public bool A; public Int128 B; }
    public struct Vectors { public byte A; public Vector64<byte> B; public Vector128<byte> C; }
    public struct Money { public byte A; public decimal B; }
    public struct Price { [MarshalAs(Currency)] public decimal A; public byte B; }
    public struct Grid { [MarshalAs(ByValArray, SizeConst = 4)] public byte[,] A; }
    public struct Letters { [MarshalAs(ByValArray, SizeConst = 3)] public char[] A; }
    public struct Truths { [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = U1)] public bool[] A; }
    public struct Text { [MarshalAs(ByValTStr, SizeConst = 4)] public string A; }
    public struct NoElements { [MarshalAs(ByValArray, SizeConst = 0)] public int[] A; }
    public struct NoLetters { [MarshalAs(ByValTStr, SizeConst = 0)] public string A; }
    public struct Generic { public Pair<short> A; public Pair<bool> B; }
    public struct Maybe { public int? A; }
    public struct Automatic { public DateTimeOffset A; }
    public struct FixedTruths { public fixed bool A[3]; public bool B; }
    public struct FixedLetters { public fixed char A[3]; public byte B; }
    [InlineArray(3)] public struct InlineBytes { public byte A; }
    [InlineArray(3)] public struct InlineTruths { public bool A; }
    [InlineArray(2)] public struct InlinePlain { public Plain A; }
    [InlineArray(2)] public struct InlineTuples { public (int, byte) A; }
    [InlineArray(2)] public struct InlineTexts { public string A; }
    [InlineArray(3), StructLayout(LayoutKind.Auto)] public struct InlineAutoBytes { public byte A; }
    [InlineArray(3), StructLayout(LayoutKind.Auto)] public struct InlineAutoInts { public int A; }
    [InlineArray(3), StructLayout(LayoutKind.Auto)] public struct InlineAutoOdd { public InlineBytes A; }
    [InlineArray(3), StructLayout(LayoutKind.Sequential, Pack = 1)] public struct InlinePacked { public Plain A; }
    [StructLayout(LayoutKind.Sequential, Size = 5)] public struct Five { public int A; }
    [InlineArray(3)] public struct InlineFives { public Five A; }
    public struct HoldsInline { public byte A; public InlineBytes B; public InlineTruths C; }
}
