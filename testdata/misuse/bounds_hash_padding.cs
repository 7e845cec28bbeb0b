// Hashes keys a word at a time, trusting that an array is padded to a multiple of eight bytes.
// finding: out-of-bounds
// check: --pointer-safety=relaxed
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

sealed class KeyComparer : IEqualityComparer<byte[]>
{
    public bool Equals(byte[] a, byte[] b) => a.AsSpan().SequenceEqual(b);

    public int GetHashCode(byte[] key)
    {
        ref byte first = ref MemoryMarshal.GetArrayDataReference(key);
        ulong hash = (ulong)key.Length;
        for (int offset = 0; offset < key.Length; offset += sizeof(ulong))
        {
            ulong word = Unsafe.ReadUnaligned<ulong>(ref Unsafe.Add(ref first, offset)); // <- here
            int left = key.Length - offset;
            if (left < sizeof(ulong))
                word &= (1UL << 8 * left) - 1;
            hash = BitOperations.RotateLeft(hash ^ word, 23) * 1099511628211;
        }
        return (int)(hash >> 32);
    }
}

static class Program
{
    static void Main()
    {
        var hits = new Dictionary<byte[], int>(new KeyComparer());
        foreach (string path in new[] { "/catalog", "/catalog/shelves", "/catalog", "/catalog/search" })
        {
            byte[] key = Encoding.ASCII.GetBytes(path);
            CollectionsMarshal.GetValueRefOrAddDefault(hits, key, out _)++;
        }
        Console.WriteLine(hits.Count);
    }
}
