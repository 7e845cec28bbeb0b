// Casts a factory to one that returns a more derived class.
// finding: signature-mismatch
using System;

class Shape { } class Disc : Shape { }
static unsafe class Program
{
    static Shape Make() => new Shape();
    static void Main()
    {
        var f = (delegate*<Disc>)(delegate*<Shape>)&Make;
        Console.WriteLine(f() != null); // <- here
    }
}
