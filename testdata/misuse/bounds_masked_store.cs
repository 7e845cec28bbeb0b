// Writes the tail of a block with a masked store, whose mask has one lane too many.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

unsafe
{
    var block = (long*)NativeMemory.Alloc(3, sizeof(long));
    Avx2.MaskStore(block, Vector256.Create(-1, -1, -1, 0), Vector256<long>.One);
    Console.WriteLine(Avx2.MaskLoad(block + 1, Vector256.Create(-1, -1, 0, 0)));
    Avx2.MaskStore(block + 1, Vector256.Create(-1, -1, -1, 0), Vector256<long>.One); // <- here
    NativeMemory.Free(block);
}
