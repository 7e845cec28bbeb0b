// Writes three lanes of four with a masked store, and sends the fourth through x86 instructions and a call.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Program
{
    static Vector128<int> Reversed(Vector128<int> lanes) => Sse2.Shuffle(Sse2.Add(lanes, lanes), 0b00_01_10_11);

    static void Main()
    {
        var block = (int*)NativeMemory.Alloc(4, sizeof(int));
        Avx2.MaskStore(block, Vector128.Create(-1, -1, -1, 0), Vector128.Create(1, 2, 3, 4));
        Vector128<short> packed = Sse2.PackSignedSaturate(Reversed(Sse2.LoadVector128(block)), Vector128<int>.Zero);
        if (!Sse41.TestZ(packed, packed) && packed[1] + packed[2] + packed[3] == 12)
            Console.WriteLine("three lanes");
        if (packed[0] == 8) // <- here
            Console.WriteLine("four lanes");
        NativeMemory.Free(block);
    }
}
