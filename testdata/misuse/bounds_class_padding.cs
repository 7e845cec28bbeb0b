// A write lands in the padding after a class's last field.
// finding: out-of-bounds
using System;

sealed class Counter { public int Value; }
static unsafe class Program
{
    static void Main()
    {
        fixed (int* p = &new Counter().Value)
            p[1] = 1; // <- here
    }
}
