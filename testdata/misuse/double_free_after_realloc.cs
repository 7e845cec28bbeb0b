// A cleanup list keeps the address that a buffer had before Realloc ended it.
// finding: double-free
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

sealed class Cleanup : IDisposable
{
    readonly Stack<nint> blocks = new();

    public nint Own(nint block)
    {
        blocks.Push(block);
        return block;
    }

    public void Dispose()
    {
        while (blocks.TryPop(out nint block))
            Marshal.FreeHGlobal(block); // <- here
    }
}

static class Program
{
    static string Expand(ReadOnlySpan<(byte Value, int Count)> runs)
    {
        using var cleanup = new Cleanup();
        int capacity = 16, length = 0;
        nint buffer = cleanup.Own(Marshal.AllocHGlobal(capacity));
        foreach ((byte value, int count) in runs)
        {
            if (length + count > capacity)
            {
                capacity = 2 * (length + count);
                buffer = cleanup.Own(Marshal.ReAllocHGlobal(buffer, capacity));
            }
            for (int i = 0; i < count; i++)
                Marshal.WriteByte(buffer, length++, value);
        }
        return Marshal.PtrToStringUTF8(buffer, length);
    }

    static void Main()
    {
        Console.WriteLine(Expand([((byte)'a', 3), ((byte)'b', 5)]));
        Console.WriteLine(Expand([((byte)'-', 12), ((byte)'>', 9)]));
    }
}
