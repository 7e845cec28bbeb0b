// Dispose does not suppress the finalizer.
// finding: double-free
using System;
using System.Runtime.InteropServices;

sealed class Block
{
    nint p = Marshal.AllocHGlobal(8);
    public void Dispose() => Marshal.FreeHGlobal(p); // <- here
    ~Block() => Dispose();
}
static class Program
{
    static void Use() => new Block().Dispose();
    static void Main() { Use(); GC.Collect(); GC.WaitForPendingFinalizers(); Console.WriteLine("end"); }
}
