// Passes an unset double through library mathematics before it decides.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static void Main()
    {
        var d = (double*)NativeMemory.Alloc(16); d[0] = 1;
        double gain = Math.Pow(d[1], 2) + Math.Sin(d[0]);
        if (gain > 2) // <- here
            Console.WriteLine("high");
        NativeMemory.Free(d);
    }
}
