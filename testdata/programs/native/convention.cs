// Arguments and results go where C expects them, in calls and in callbacks.
// library: convention.c
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

record struct OneByte(sbyte A);
record struct Small(sbyte A, short B, sbyte C);
record struct Floats2(float X, float Y);
record struct FloatAndInt(float X, int N);
record struct DoubleThenInt(double D, int N);
record struct IntThenDouble(int N, double D);
record struct Longs2(long A, long B);
record struct Longs3(long A, long B, long C);
record struct Nested(Floats2 Inner, float Z, short Tag);
record struct Converted(bool Flag, double D);
[StructLayout(LayoutKind.Sequential, Pack = 1)] record struct Packed(byte Tag, int N);
[StructLayout(LayoutKind.Sequential, Pack = 1)] record struct ConvertedPacked([field: MarshalAs(UnmanagedType.U1)] bool Flag, int N);
[StructLayout(LayoutKind.Explicit)] record struct Either([field: FieldOffset(0)] float F) { [FieldOffset(0)] public int N; }
[StructLayout(LayoutKind.Explicit)] record struct TwoFloats([field: FieldOffset(0)] double D) { [FieldOffset(0)] public float F; }
[InlineArray(40000)] struct Huge { byte first; }

[InlineArray(4)]
struct FloatArray
{
    float first;
    public override string ToString() => $"{this[0]} {this[1]} {this[3]}";
}

unsafe struct ByteArray
{
    public fixed byte Items[11];
    public override string ToString() => $"{Items[0]} {Items[8]} {Items[10]}";
}

static unsafe class Program
{
    const string Library = "convention";
    static readonly nint handle = NativeLibrary.Load(Library, typeof(Program).Assembly, null);

    [DllImport(Library)] static extern Converted converted_next(Converted v);
    [DllImport(Library)] static extern ConvertedPacked converted_packed_next(ConvertedPacked v);
    [DllImport(Library)] static extern Converted converted_back(OnConverted f, Converted v);
    [DllImport(Library)] static extern ConvertedPacked converted_packed_back(OnConvertedPacked f, ConvertedPacked v);
    [DllImport(Library)] static extern Nested nested_back(OnNested f, Nested v);
    [DllImport(Library)] static extern Longs3 crowded_back(void* f);
    [DllImport(Library)] static extern double total(int count, double a, int b, double c, int d);
    [DllImport(Library)] static extern int ends_of(Huge h);
    [DllImport(Library)] static extern bool is_aligned(int a, int b, int c, int d, int e, int f, int g);
    [DllImport(Library, EntryPoint = "dirty")] static extern sbyte AsSByte(long low);
    [DllImport(Library, EntryPoint = "dirty")] static extern ushort AsUInt16(long low);
    [DllImport(Library, EntryPoint = "dirty")] static extern uint AsUInt32(long low);
    [DllImport(Library, EntryPoint = "dirty")] [return: MarshalAs(UnmanagedType.U1)] static extern bool AsBool(long low);

    [DllImport(Library)]
    static extern Longs3 crowded(long a, long b, long c, long d, long e, Longs2 pair, short f, sbyte g, double h, double i, double j,
        double k, double l, double m, double n, Vector3 triple, float o, float p);

    delegate Converted OnConverted(int before, Converted v, double after);
    delegate ConvertedPacked OnConvertedPacked(int before, ConvertedPacked v, double after);
    delegate Nested OnNested(int before, Nested v, double after);

    static T Seen<T>(int before, T value, double after)
    {
        Console.Write($"({before} {value} {after}) ");
        return value;
    }

    [UnmanagedCallersOnly] static OneByte SeeOneByte(int a, OneByte v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Small SeeSmall(int a, Small v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Floats2 SeeFloats2(int a, Floats2 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Vector2 SeeVector2(int a, Vector2 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Vector3 SeeVector3(int a, Vector3 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Vector4 SeeVector4(int a, Vector4 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static FloatAndInt SeeFloatAndInt(int a, FloatAndInt v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static DoubleThenInt SeeDoubleThenInt(int a, DoubleThenInt v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static IntThenDouble SeeIntThenDouble(int a, IntThenDouble v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Longs2 SeeLongs2(int a, Longs2 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Longs3 SeeLongs3(int a, Longs3 v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static FloatArray SeeFloatArray(int a, FloatArray v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static ByteArray SeeByteArray(int a, ByteArray v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Nested SeeNested(int a, Nested v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Either SeeEither(int a, Either v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static TwoFloats SeeTwoFloats(int a, TwoFloats v, double b) => Seen(a, v, b);
    [UnmanagedCallersOnly] static Packed SeePacked(int a, Packed v, double b) => Seen(a, v, b);

    [UnmanagedCallersOnly]
    static Longs3 Crowded(long a, long b, long c, long d, long e, Longs2 pair, short f, sbyte g, double h, double i, double j,
        double k, double l, double m, double n, Vector3 triple, float o, float p) =>
        crowded(a, b, c, d, e, pair, f, g, h, i, j, k, l, m, n, triple, o, p);

    static void BothWays<T>(string name, T value, delegate* unmanaged<int, T, double, T> callback) where T : unmanaged
    {
        var next = (delegate* unmanaged<T, T>)NativeLibrary.GetExport(handle, name + "_next");
        var back = (delegate* unmanaged<void*, T, T>)NativeLibrary.GetExport(handle, name + "_back");
        // The first call of each kind takes another way than the later ones.
        Console.WriteLine($"{name}: {back(callback, back(callback, next(next(value))))}");
    }

    static void Main()
    {
        FloatArray floats = default;
        (floats[0], floats[1], floats[3]) = (1, 2, 3);
        ByteArray bytes = default;
        (bytes.Items[0], bytes.Items[8], bytes.Items[10]) = (1, 2, 3);
        BothWays("one_byte", new OneByte(-1), &SeeOneByte);
        BothWays("small", new Small(-1, -300, -9), &SeeSmall);
        BothWays("floats2", new Floats2(1, -2), &SeeFloats2);
        BothWays("floats2", new Vector2(1, -2), &SeeVector2);
        BothWays("floats3", new Vector3(1, 2, 3), &SeeVector3);
        BothWays("float_array", new Vector4(1, 2, 3, 4), &SeeVector4);
        BothWays("float_and_int", new FloatAndInt(-1.5f, -2), &SeeFloatAndInt);
        BothWays("double_then_int", new DoubleThenInt(1.5, -2), &SeeDoubleThenInt);
        BothWays("int_then_double", new IntThenDouble(-2, 1.5), &SeeIntThenDouble);
        BothWays("longs2", new Longs2(1L << 40, -2), &SeeLongs2);
        BothWays("longs3", new Longs3(1, 2, 3), &SeeLongs3);
        BothWays("float_array", floats, &SeeFloatArray);
        BothWays("byte_array", bytes, &SeeByteArray);
        BothWays("nested", new Nested(new(1, 2), 3, -4), &SeeNested);
        BothWays("either", new Either(1), &SeeEither);
        BothWays("two_floats", new TwoFloats(1), &SeeTwoFloats);
        BothWays("packed", new Packed(1, -2), &SeePacked);

        Console.WriteLine(converted_back(Seen, converted_next(new(false, 1.5))));
        Console.WriteLine(converted_packed_back(Seen, converted_packed_next(new(false, 7))));
        Console.WriteLine(nested_back(Seen, nested_back(Seen, new(new(1, 2), 3, -4))));

        delegate* unmanaged<long, long, long, long, long, Longs2, short, sbyte, double, double, double, double, double, double, double,
            Vector3, float, float, Longs3> crowd = &Crowded;
        Console.WriteLine($"{crowded_back(crowd)} {crowded_back(crowd)}");
        Console.WriteLine($"{AsSByte(0xFE)} {AsUInt16(1)} {(ulong)AsUInt32(2)} {AsBool(0)} {AsBool(2) == true}");
        Huge huge = default;
        (huge[0], huge[39999]) = (3, 4);
        Console.WriteLine($"{total(2, 1.5, 2, 0.25, -4)} {ends_of(huge)} {is_aligned(0, 0, 0, 0, 0, 0, 0)}");
    }
}
