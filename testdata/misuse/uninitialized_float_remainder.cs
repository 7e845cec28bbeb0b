// Wraps an unset angle.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static void Main()
    {
        var w = (double*)NativeMemory.Alloc(16);
        double angle = w[1] % 360;
        Console.WriteLine(angle); // <- here
        NativeMemory.Free(w);
    }
}
