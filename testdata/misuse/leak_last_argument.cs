// The last call of the program is given the only pointer.
// finding: leak
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static void Fill(int* p) => *p = 1;
    static void Main()
    {
        int* p = (int*)NativeMemory.Alloc(8); // <- here
        Fill(p);
    }
}
