// Splits an address with masks and adds the parts.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    static void Main()
    {
        ulong p = (ulong)NativeMemory.AllocZeroed(8);
        ulong[] parts = [p >> 32, p & 0xFFFFFFFF];
        *(int*)(parts[0] << 32 | parts[1]) = 1; // <- here
    }
}
