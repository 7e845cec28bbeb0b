// Writes an integer to a static reference field.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static object current;
    static void Main()
    {
        Unsafe.As<object, nint>(ref current) = 9; // <- here
        Console.WriteLine("set");
    }
}
