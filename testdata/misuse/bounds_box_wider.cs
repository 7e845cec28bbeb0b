// Reads a boxed int as a long.
// finding: out-of-bounds
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static void Main()
    {
        object o = 5;
        Console.WriteLine(Unsafe.As<int, long>(ref Unsafe.Unbox<int>(o))); // <- here
    }
}
