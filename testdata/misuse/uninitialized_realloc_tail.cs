// A growing bit set takes Realloc's new bytes for zeros, as its first block's were.
// finding: uninitialized-read
// check: --pointer-safety=relaxed
using System;
using System.Runtime.InteropServices;

sealed unsafe class BitSet : IDisposable
{
    ulong* words = (ulong*)NativeMemory.AllocZeroed(2, sizeof(ulong));
    int length = 2;

    public void Set(int bit)
    {
        if (bit / 64 >= length)
        {
            length = bit / 64 + 1;
            words = (ulong*)NativeMemory.Realloc(words, (nuint)length * sizeof(ulong));
        }
        words[bit / 64] |= 1UL << bit;
    }

    public void Report(int page)
    {
        if ((words[page / 64] & 1UL << page) != 0) // <- here
            Console.WriteLine($"page {page} is dirty");
    }

    public void Dispose() => NativeMemory.Free(words);
}

static class Program
{
    static void Main()
    {
        using var dirty = new BitSet();
        dirty.Set(5);
        dirty.Set(90);
        dirty.Report(5);
        dirty.Report(6);

        dirty.Set(400);
        dirty.Report(90);
        dirty.Report(200);
    }
}
