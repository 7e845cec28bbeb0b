// Passes a ref to an int where the target takes a ref to a double.
// finding: signature-mismatch
using System;

static unsafe class Program
{
    static void Touch(ref double v) => Console.WriteLine("touched");
    static void Main()
    {
        int x = 0;
        ((delegate*<ref int, void>)(void*)(delegate*<ref double, void>)&Touch)(ref x); // <- here
    }
}
