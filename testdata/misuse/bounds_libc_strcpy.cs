// Leaves no room for strcpy's terminator.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;

static class Program
{
    [DllImport("libc")] static extern nint strcpy(nint to, string from);
    static void Main()
    {
        nint p = Marshal.AllocHGlobal(5);
        strcpy(p, "hello"); // <- here
        Marshal.FreeHGlobal(p);
    }
}
