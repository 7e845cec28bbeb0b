// Searches a whole vector of which only ten bytes were written, and keeps every lane of the result.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

unsafe
{
    var line = (byte*)NativeMemory.Alloc(16);
    "no commas."u8.CopyTo(new Span<byte>(line, 16));
    uint found = Vector128.Equals(Vector128.Load(line), Vector128.Create((byte)',')).ExtractMostSignificantBits();
    Console.WriteLine((found & 0x3FF) != 0 ? "comma" : "none");
    Console.WriteLine(Vector128.EqualsAny(Vector128.Load(line), Vector128.Create((byte)'.')) ? "stop" : "none");
    if (found != 0) // <- here
        Console.WriteLine("comma");
    NativeMemory.Free(line);
}
