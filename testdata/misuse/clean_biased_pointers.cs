// Kernels index through pointers that lie outside their blocks, or far apart, while every access lands inside.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

unsafe struct Series
{
    public int Count;
    public fixed short Values[1];
}

static unsafe class Program
{
    // A heap is simplest with its first element at index one.
    static void SiftDown(int* heap, int count, int at)
    {
        for (int child; (child = 2 * at) <= count; at = child)
        {
            if (child < count && heap[child + 1] > heap[child])
                child++;
            if (heap[at] >= heap[child])
                return;
            (heap[at], heap[child]) = (heap[child], heap[at]);
        }
    }

    static string Rainfall()
    {
        const int FirstYear = 1990, Years = 5;
        int* byYear = (int*)NativeMemory.AllocZeroed(Years, sizeof(int)) - FirstYear;
        for (int year = FirstYear; year < FirstYear + Years; year++)
            byYear[year] = year * 13 % 97;
        string text = $"{byYear[1990]} {byYear[1994]}";
        NativeMemory.Free(byYear + FirstYear);
        return text;
    }

    // The rows run from the bottom up, and the cursor ends one row before the image.
    static int FlippedChecksum(byte[,] image)
    {
        int width = image.GetLength(1), checksum = 0;
        fixed (byte* top = image)
            for (byte* row = top + image.Length - width; row >= top; row -= width)
                for (int x = 0; x < width; x++)
                    checksum = checksum * 3 + row[x];
        return checksum;
    }

    // A distance within one block is a plain number, and may index another.
    static void Rebase(ref short* cursor, Series* from, Series* to) => cursor = to->Values + (cursor - from->Values);

    static Series* NewSeries(int count)
    {
        var series = (Series*)NativeMemory.Alloc((nuint)(sizeof(int) + count * sizeof(short)));
        series->Count = count;
        for (int i = 0; i < count; i++)
            series->Values[i] = (short)(count * i);
        return series;
    }

    static void Main()
    {
        int* values = stackalloc int[] { 4, 19, 7, 3, 42, 11 };
        for (int at = 3; at >= 1; at--)
            SiftDown(values - 1, 6, at);
        Console.WriteLine(values[0]);
        Console.WriteLine(Rainfall());
        Console.WriteLine(FlippedChecksum(new byte[,] { { 1, 2, 3 }, { 4, 5, 6 } }));

        Series* small = NewSeries(5), large = NewSeries(9);
        short* cursor = small->Values + 4;
        NativeMemory.Free(small);
        Rebase(ref cursor, small, large);
        Console.WriteLine($"{cursor[0]} {cursor[4]}");
        NativeMemory.Free(large);

        long[] from = [1, 2, 3, 4], to = [10, 20, 30, 40];
        nint offset = Unsafe.ByteOffset(ref from[0], ref from[3]);
        Console.WriteLine(Unsafe.AddByteOffset(ref to[0], offset));
    }
}
