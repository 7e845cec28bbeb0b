// Gives strlen an array with no terminator.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;
using System.Text;

static class Program
{
    [DllImport("libc")] static extern nuint strlen(byte[] text);
    static void Main()
    {
        Console.WriteLine(strlen(Encoding.UTF8.GetBytes("hello"))); // <- here
    }
}
