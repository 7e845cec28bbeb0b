// A run-length decoder leaves skipped pixels unwritten, and each pixel then chooses an address in the palette.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    const int Pixels = 24;
    const byte Skip = 255;

    static void Decode(ReadOnlySpan<byte> runs, byte* target)
    {
        for (int i = 0; i < runs.Length; i += 2)
        {
            if (runs[i + 1] != Skip)
                NativeMemory.Fill(target, runs[i], runs[i + 1]);
            target += runs[i];
        }
    }

    static long Brightness(ReadOnlySpan<byte> runs)
    {
        int* palette = stackalloc int[256];
        for (int i = 0; i < 256; i++)
            palette[i] = 3 * i;

        var indices = (byte*)Marshal.AllocHGlobal(Pixels);
        Decode(runs, indices);
        long sum = 0;
        for (int i = 0; i < Pixels; i++)
            sum += palette[indices[i]]; // <- here
        Marshal.FreeHGlobal((nint)indices);
        return sum;
    }

    static void Main()
    {
        Console.WriteLine(Brightness([10, 4, 14, 9]));
        Console.WriteLine(Brightness([8, 4, 6, Skip, 10, 9]));
    }
}
