// Writes an integer over the reference of a local struct.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

struct Value { public object Reference; public long Bits; }
static class Program
{
    static void Main()
    {
        Value v = default;
        Unsafe.As<Value, long>(ref v) = 42; // <- here
        Console.WriteLine(v.Bits);
    }
}
