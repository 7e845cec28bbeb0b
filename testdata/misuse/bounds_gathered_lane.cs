// Looks eight indices up in a table at once. One of them lies past its end, which is lawful only while that lane is masked.
// finding: out-of-bounds
using System;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

unsafe
{
    fixed (int* table = new int[10])
    {
        Vector256<int> indices = Vector256.Create(0, 9, 2, 3, 10, 5, 6, 7);
        Vector256<int> inRange = Vector256.LessThan(indices, Vector256.Create(10));
        Console.WriteLine(Avx2.GatherMaskVector256(Vector256<int>.One, table, indices, inRange, 4));
        Console.WriteLine(Avx2.GatherVector256(table, indices, 4)); // <- here
    }
}
