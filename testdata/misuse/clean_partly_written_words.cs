// Sets bit fields and union members in uninitialized memory, and uses only the bits and bytes that were set.
// finding: none
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Explicit)]
struct Value
{
    [FieldOffset(0)] public byte Small;
    [FieldOffset(0)] public float Real;
    [FieldOffset(0)] public long Bits;
    [FieldOffset(8)] public bool IsReal;

    [SkipLocalsInit]
    public static Value Of(byte small)
    {
        Unsafe.SkipInit(out Value value);
        (value.Small, value.IsReal) = (small, false);
        return value;
    }

    [SkipLocalsInit]
    public static Value Of(float real)
    {
        Unsafe.SkipInit(out Value value);
        (value.Real, value.IsReal) = (real, true);
        return value;
    }
}

[SkipLocalsInit]
static unsafe class Program
{
    static void SetField(uint* word, int shift, int width, uint value)
    {
        uint mask = (1u << width) - 1 << shift;
        *word = *word & ~mask | value << shift;
    }

    static uint Field(uint* word, int shift, int width) => *word >> shift & (1u << width) - 1;

    static ulong ShortWord(ReadOnlySpan<byte> bytes)
    {
        ulong* word = stackalloc ulong[1];
        bytes.CopyTo(new Span<byte>(word, sizeof(ulong)));
        int unused = 64 - 8 * bytes.Length;
        return *word << unused >> unused;
    }

    static void Main()
    {
        var descriptor = (uint*)NativeMemory.Alloc(2, sizeof(uint));
        SetField(descriptor, 0, 3, 5);
        SetField(descriptor, 10, 9, 300);
        descriptor[1] |= 1u << 20;
        Console.WriteLine($"{Field(descriptor, 0, 3)} {Field(descriptor, 10, 9)}");
        if ((descriptor[1] & 1u << 20) != 0)
            Console.WriteLine("owned");
        NativeMemory.Free(descriptor);

        foreach (Value value in new[] { Value.Of(7), Value.Of(2.5f) })
            Console.WriteLine(value.IsReal ? BitConverter.Int32BitsToSingle((int)value.Bits) : (byte)value.Bits);
        Console.WriteLine(ShortWord([1, 2, 3]).ToString("x"));
    }
}
