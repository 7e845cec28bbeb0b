// Reverses a filter's taps in place for convolution. One filter's taps are constant data.
// finding: literal-write
using System;
using System.Runtime.InteropServices;

static class Filters
{
    public static ReadOnlySpan<int> Edge => [-3, -1, 0, 2, 5];

    public static int[] Ramp(int length)
    {
        var taps = new int[length];
        for (int i = 0; i < length; i++)
            taps[i] = i + 1;
        return taps;
    }
}

static class Program
{
    static int[] Correlate(ReadOnlySpan<int> signal, ReadOnlySpan<int> taps)
    {
        var result = new int[signal.Length - taps.Length + 1];
        for (int i = 0; i < result.Length; i++)
            for (int j = 0; j < taps.Length; j++)
                result[i] += signal[i + j] * taps[j];
        return result;
    }

    static int[] Convolve(ReadOnlySpan<int> signal, ReadOnlySpan<int> taps)
    {
        Span<int> borrowed = MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(taps), taps.Length);
        borrowed.Reverse(); // <- here
        int[] result = Correlate(signal, borrowed);
        borrowed.Reverse();
        return result;
    }

    static void Main()
    {
        int[] signal = [0, 0, 4, 9, 9, 9, 2, 0, 0, 1];
        Console.WriteLine(string.Join(' ', Correlate(signal, Filters.Edge)));
        Console.WriteLine(string.Join(' ', Convolve(signal, Filters.Ramp(3))));
        Console.WriteLine(string.Join(' ', Convolve(signal, Filters.Edge)));
    }
}
