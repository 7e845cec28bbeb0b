// Splits an address into three 16-bit long fields.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static long a, b, c;
    static void Main()
    {
        long p = (long)NativeMemory.AllocZeroed(8);
        a = p & 0xFFFF; b = p >> 16 & 0xFFFF; c = p >> 32;
        *(int*)(a | b << 16 | c << 32) = 1; // <- here
    }
}
