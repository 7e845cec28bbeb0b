// Shrinks an array by taking it for a class whose first field lies on its length.
// finding: header-write
using System.Runtime.CompilerServices;

var items = new int[8];
Unsafe.As<RawArray>(items).Length = 3; // <- here

sealed class RawArray
{
    public int Length;
}
