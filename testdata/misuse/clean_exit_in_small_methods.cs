// Exits while small methods hold their blocks only on the evaluation stack.
// finding: none
using System;
using System.Runtime.InteropServices;

readonly record struct Lease(nint Start, int Size);

static unsafe class Program
{
    static void Main() => Outer();

    static void Outer()
    {
        void* block = NativeMemory.Alloc(32);
        Inner();
        NativeMemory.Free(block);
    }

    static Lease Take() => new(Marshal.AllocHGlobal(8), 8);

    static void Give(Lease lease) => Marshal.FreeHGlobal(lease.Start);

    static void Inner()
    {
        Lease lease = Take();
        Console.WriteLine("leaving");
        Environment.Exit(0);
        Give(lease);
    }
}
