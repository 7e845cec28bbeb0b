// Reads a box of one type argument as a box of another.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

class Cell<T> { public T Value; }
static class Program
{
    static T Get<T>(object cell) => Unsafe.As<Cell<T>>(cell).Value; // <- here
    static void Main() { Console.WriteLine(Get<int>(new Cell<int>())); Console.WriteLine(Get<double>(new Cell<long> { Value = 3 })); }
}
