// Uses only the bits that are settled, whatever the unwritten ones hold.
// finding: none
using System;
using System.Globalization;
using System.Runtime.InteropServices;
using System.Threading;

unsafe
{
    var words = (int*)NativeMemory.Alloc(4, sizeof(int));
    Interlocked.Or(ref words[0], 4);
    Interlocked.And(ref words[0], ~2);
    Console.WriteLine(words[0] & 6);

    int scale = int.Parse("768");
    Console.WriteLine((words[1] * scale + 7) & 0xFF);
    Console.WriteLine(words[2] * (scale - 768));

    // A mask selects one of two blocks without a branch.
    var other = (int*)NativeMemory.AllocZeroed(4);
    nint mask = -int.Parse("1");
    Console.WriteLine(*(int*)((nint)words + (((nint)other - (nint)words) & mask)));
    Console.WriteLine(*(int*)((nint)other + (((nint)words - (nint)other) & mask)) & 4);
    NativeMemory.Free(other);
    NativeMemory.Free(words);
}

// The class library reads past its own copies of these symbols.
var format = new NumberFormatInfo { PositiveInfinitySymbol = "∞", NegativeSign = "−" };
Console.WriteLine(double.TryParse("∞"u8, format, out _));
Console.WriteLine(double.TryParse("−x"u8, NumberStyles.Float, format, out _));
