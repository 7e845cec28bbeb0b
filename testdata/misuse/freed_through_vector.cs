// Moves pointers about in the lanes of vectors, and gathers through them after one block is freed.
// finding: use-after-free
using System;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

unsafe
{
    long* kept = (long*)NativeMemory.AllocZeroed(16), freed = (long*)NativeMemory.AllocZeroed(16);
    Vector256<long> pointers = Vector256.Create((long)kept, (long)kept, (long)kept, (long)freed) + Vector256.Create(8L);
    pointers = Avx2.Permute4x64(pointers, 0b00_01_10_11);
    Console.WriteLine(Avx2.GatherVector256((long*)null, pointers, 1));
    NativeMemory.Free(freed);
    Console.WriteLine(*(long*)pointers[1]);
    Console.WriteLine(Avx2.GatherVector256((long*)null, pointers, 1)); // <- here
    NativeMemory.Free(kept);
}
