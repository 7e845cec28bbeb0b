// Operations on constant vectors, which the compiler folds, and on one constant and one unknown vector, which it may simplify.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;

static class Program
{
    static long hash;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Vector256<T> Note<T>(Vector256<T> v)
    {
        for (int i = 0; i < 4; i++)
            hash = (hash ^ hash >> 29) * 1000003 + v.AsInt64()[i];
        return v;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Combine<T>(Vector256<T> a, Vector256<T> b)
    {
        Note(a + b); Note(a - b); Note(a * b); Note(a & b); Note(a | b); Note(a ^ b); Note(~~a & ~b); Note(Vector256.AndNot(a, b));
        Note(Vector256.Min(a, b)); Note(Vector256.Max(a, b)); Note(Vector256.Abs(a)); Note(a << 3); Note(a >> 3); Note(a >>> 3);
        Note(Vector256.Equals(a, b)); Note(Vector256.LessThan(a, b)); Note(Vector256.GreaterThanOrEqual(a, b));
        Note(Vector256.ConditionalSelect(a, b, ~b)); Note(Vector256.ConditionalSelect(~a, b, Vector256<T>.Zero));
        Note(Vector256.ConditionalSelect(a, Vector256<T>.Zero, b)); Note(Vector256.Create(a.ExtractMostSignificantBits()));
        Note(Vector256.Create(Vector256.Sum(a)));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Try<T>() where T : INumber<T>
    {
        // As floats these are ordinary numbers.
        var a = Vector256.Create(0x4091_80FF_C17F_0001, 0xC0A2_7FFE_3F80_8000, 0x3FF0_0000_4123_4567, 0xBFE8_1234_BF00_FF7F)
            .As<ulong, T>();
        var b = Vector256.Create(0xC091_7F01_417F_0001, 0xC0A2_7FFE_3F80_8000, 0x4008_8000_C000_7FFF, 0x3FE8_FF00_3E80_0080)
            .As<ulong, T>();
        Vector256<T> unknown = Note(a);
        Combine(a, b);
        Combine(unknown, unknown);
        Combine(unknown, Vector256<T>.Zero);
        Combine(Vector256<T>.One, unknown);
        if (typeof(T) != typeof(float) && typeof(T) != typeof(double))
            Combine(Vector256<T>.AllBitsSet, unknown);
        Note(Vector256.WidenUpper(a.AsSByte())); Note(Vector256.WidenLower(a.AsUInt16())); Note(Vector256.WidenUpper(a.AsUInt32()));
        Note(Vector256.Narrow(a.AsInt16(), b.AsInt16())); Note(Vector256.Narrow(a.AsUInt64(), b.AsUInt64()));
        Note(Vector256.Shuffle(a.AsInt32(), Vector256.Create(7, -1, 0, 8, 3, 3, 1, 5)));
        Note(Vector256.Shuffle(unknown.AsInt64(), Vector256.Create(3, 4, 0, -1)));
        Console.WriteLine($"{typeof(T).Name} {hash}");
    }

    static void Main()
    {
        Try<sbyte>(); Try<byte>(); Try<short>(); Try<ushort>(); Try<int>(); Try<uint>(); Try<long>(); Try<ulong>();
        Try<float>(); Try<double>();
    }
}
