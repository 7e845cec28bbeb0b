// Reads a returned frame through an address that was kept as text.
// finding: dangling-stack
using System;

unsafe
{
    var cells = (int*)nuint.Parse(Describe());
    Console.WriteLine(*cells); // <- here
}

static unsafe string Describe()
{
    int* cells = stackalloc int[256];
    cells[0] = 1;
    return ((nuint)cells).ToString();
}
