// Writes an integer into a local inline array of references.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

[InlineArray(4)] struct Registers { object first; }
static class Program
{
    static void Set(Span<object> r, int i, long v) => Unsafe.As<object, long>(ref r[i]) = v; // <- here
    static void Main() { Registers r = default; r[0] = "a"; Set(r, 1, 85); GC.Collect(); Console.WriteLine(r[0]); }
}
