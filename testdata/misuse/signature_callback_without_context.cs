// A visitor passes a context to its unmanaged callback, and is given one written for a version without it.
// finding: signature-mismatch
// check: --pointer-safety=relaxed
using System;
using System.Runtime.InteropServices;

static unsafe class Bitmap
{
    public static void VisitSetBits(ReadOnlySpan<ulong> words, nint callback, void* context)
    {
        var visit = (delegate* unmanaged<int, void*, int>)callback;
        for (int index = 0; index < words.Length; index++)
        {
            for (ulong word = words[index]; word != 0; word &= word - 1)
            {
                int bit = 64 * index + (int)ulong.TrailingZeroCount(word);
                if (visit(bit, context) == 0) // <- here
                    return;
            }
        }
    }
}

static unsafe class Program
{
    [UnmanagedCallersOnly]
    static int Accumulate(int bit, void* context)
    {
        *(int*)context += bit;
        return 1;
    }

    [UnmanagedCallersOnly]
    static int Print(int bit)
    {
        Console.WriteLine(bit);
        return bit < 64 ? 1 : 0;
    }

    static void Main()
    {
        ulong[] used = [0b1001_0010, 0b0110];
        int sum = 0;
        Bitmap.VisitSetBits(used, (nint)(delegate* unmanaged<int, void*, int>)&Accumulate, &sum);
        Console.WriteLine(sum);
        Bitmap.VisitSetBits(used, (nint)(delegate* unmanaged<int, int>)&Print, null);
    }
}
