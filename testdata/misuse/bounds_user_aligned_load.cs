// Loads an aligned vector over the end of a block.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

static unsafe class Program
{
    static void Main()
    {
        byte* p = (byte*)NativeMemory.AlignedAlloc(20, 16); NativeMemory.Clear(p, 20);
        Console.WriteLine(Vector128.LoadAligned(p + 16)[0]); // <- here
        NativeMemory.AlignedFree(p);
    }
}
