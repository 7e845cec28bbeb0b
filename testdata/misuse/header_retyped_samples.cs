// Turns decoded integer samples into floats without a copy, by giving the array another type pointer.
// finding: header-write
using System;
using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Pcm
{
    public static int[] Decode(ReadOnlySpan<byte> bytes)
    {
        var samples = new int[bytes.Length / 2];
        for (int i = 0; i < samples.Length; i++)
            samples[i] = BinaryPrimitives.ReadInt16LittleEndian(bytes[(2 * i)..]);
        return samples;
    }

    public static float[] Normalize(int[] samples)
    {
        Span<float> scaled = MemoryMarshal.Cast<int, float>(samples.AsSpan());
        for (int i = 0; i < samples.Length; i++)
            scaled[i] = samples[i] / 32768f;
        return Retype<int, float>(samples);
    }

    static TTo[] Retype<TFrom, TTo>(TFrom[] array)
    {
        ref nint data = ref Unsafe.As<TFrom, nint>(ref MemoryMarshal.GetArrayDataReference(array));
        nint type = typeof(TTo[]).TypeHandle.Value;
        Unsafe.Add(ref data, -2) = type; // <- here
        return (TTo[])(object)array;
    }
}

static class Program
{
    static void Main()
    {
        float[] wave = Pcm.Normalize(Pcm.Decode([0, 0, 0, 64, 255, 127, 0, 192]));
        foreach (float sample in wave)
            Console.WriteLine(sample.ToString("F2"));
    }
}
