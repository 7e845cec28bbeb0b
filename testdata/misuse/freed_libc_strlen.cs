// Gives strlen a freed string.
// finding: use-after-free
using System;
using System.Runtime.InteropServices;

static class Program
{
    [DllImport("libc")] static extern nuint strlen(nint text);
    static void Main()
    {
        nint p = Marshal.StringToHGlobalAnsi("abc"); Marshal.FreeHGlobal(p);
        Console.WriteLine(strlen(p)); // <- here
    }
}
