// Takes raw addresses that need no pin: of stack, constant and fixed-address data, or only to test their alignment.
// finding: none
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

unsafe struct Crc
{
    public fixed uint Table[16];
    public uint State;

    public void Add(byte value)
    {
        var self = (Crc*)Unsafe.AsPointer(ref this);
        self->State = self->Table[(self->State ^ value) & 15] ^ self->State >> 4;
    }
}

static unsafe class Program
{
    [FixedAddressValueType]
    static Crc shared;

    static ReadOnlySpan<byte> Digits => "0123456789abcdef"u8;

    static ReadOnlySpan<ushort> Weights => [3, 7, 31, 127];

    static T* AddressOf<T>(ReadOnlySpan<T> constant) where T : unmanaged => (T*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(constant));

    static void Prepare(ref Crc crc)
    {
        for (uint i = 0; i < 16; i++)
            crc.Table[i] = BitOperations.RotateLeft(i * 0x1DB71064, (int)i);
        crc.State = uint.MaxValue;
    }

    // The address only chooses where the wide loop starts. A move would make it slower, never wrong.
    static int CountOnes(ReadOnlySpan<byte> bytes)
    {
        ref byte first = ref MemoryMarshal.GetReference(bytes);
        int head = Math.Min(bytes.Length, (int)(-(nint)Unsafe.AsPointer(ref first) & 7)), ones = 0, i = 0;
        for (; i < head; i++)
            ones += BitOperations.PopCount(Unsafe.Add(ref first, i));
        GC.Collect();
        for (; i + 8 <= bytes.Length; i += 8)
            ones += BitOperations.PopCount(Unsafe.ReadUnaligned<ulong>(ref Unsafe.Add(ref first, i)));
        for (; i < bytes.Length; i++)
            ones += BitOperations.PopCount(Unsafe.Add(ref first, i));
        return ones;
    }

    static void Main()
    {
        Crc local = default;
        Prepare(ref local);
        Prepare(ref shared);
        byte* digits = AddressOf(Digits);
        ushort* weights = AddressOf(Weights);
        GC.Collect();
        for (int i = 0; i < 16; i++)
        {
            local.Add(digits[i]);
            shared.Add((byte)weights[i % 4]);
        }
        Console.WriteLine($"{local.State:x8} {shared.State:x8}");

        byte[] bytes = [.. Digits, .. Digits, 255];
        Console.WriteLine(CountOnes(bytes.AsSpan(3)));

        fixed (byte* none = Array.Empty<byte>())
            Console.WriteLine(new ReadOnlySpan<byte>(none, 0).IndexOf((byte)0));
    }
}
