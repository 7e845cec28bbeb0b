// Lets strtok cut a UTF-8 literal.
// finding: literal-write
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    [DllImport("libc")] static extern byte* strtok(byte* text, string separators);
    static void Main()
    {
        fixed (byte* p = "a,b"u8)
            Console.WriteLine(*strtok(p, ",")); // <- here
    }
}
