// Keeps self-relative offsets, tags, negated and byte-copied pointers within the rules.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

unsafe struct Node { public long Next; public int Value; }
static unsafe class Program
{
    static void CopyBytes(void* to, void* from, int n) { for (int i = 0; i < n; i++) ((byte*)to)[i] = ((byte*)from)[i]; }
    static void Main()
    {
        var arena = (Node*)NativeMemory.AllocZeroed(8, (nuint)sizeof(Node));
        for (int i = 0; i < 8; i++) { arena[i].Value = i; if (i < 7) arena[i].Next = (long)&arena[i + 1] - (long)&arena[i].Next; }
        var moved = (Node*)NativeMemory.Alloc(256); Buffer.MemoryCopy(arena, moved, 256, 128);
        int* inner = &arena[3].Value;
        inner = (int*)((byte*)moved + ((byte*)inner - (byte*)arena));
        int* other = (int*)((long)moved + (long)&arena[4].Value - (long)arena);
        int* third = (int*)((long)&arena[5].Value - (long)arena + (long)moved);
        NativeMemory.Free(arena);
        Console.WriteLine($"{*inner} {*other} {*third}");
        int sum = 0; for (Node* n = moved; ; n = (Node*)((long)&n->Next + n->Next)) { sum += n->Value; if (n->Next == 0) break; }
        Console.WriteLine(sum);
        byte* start = (byte*)moved; nuint at = (nuint)start + 1;
        *(byte*)(at + (0 - at & 15)) = 0; *(byte*)((at | 15) + 1) = 0; *(byte*)(at + 15 & unchecked((nuint)(-16L))) = 0; *(byte*)(at - (at & 15)) = 0;
        *(byte*)checked((nuint)(ulong)(long)at) = 0;
        *(start + (((nuint)start ^ 64) - (nuint)start & 0)) = 0;
        *(start + ((nuint)start * 2654435761 >> 8) % 16) = 0;
        nint pick = -(nint)(sum & 0); *(byte*)((nint)start & ~pick | (nint)inner & pick) = 0;
        long slot = (long)moved; Interlocked.Or(ref slot, 1); Interlocked.Add(ref slot, 16); Interlocked.And(ref slot, ~1L); Console.WriteLine(((Node*)slot)->Value);
        ulong boxed = 0xFFFC000000000000 | (ulong)moved; double nan = BitConverter.UInt64BitsToDouble(boxed); double[] stack = [nan];
        Console.WriteLine(((Node*)(BitConverter.DoubleToUInt64Bits(stack[0]) & 0xFFFFFFFFFFFF))[2].Value);
        Node* viaBlocks; byte* wire = stackalloc byte[16]; Unsafe.CopyBlockUnaligned(wire + 3, &moved, 8); Unsafe.CopyBlockUnaligned(&viaBlocks, wire + 3, 8); Console.WriteLine(viaBlocks[3].Value);
        NativeMemory.Free(moved);
    }
}
