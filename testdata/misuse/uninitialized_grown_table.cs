// A native hash set clears its first table, but after growing clears only as many slots as it had before.
// finding: uninitialized-read
using System;
using System.Runtime.InteropServices;

sealed unsafe class IdSet : IDisposable
{
    uint* slots = (uint*)NativeMemory.AllocZeroed(8, sizeof(uint));
    uint capacity = 8;

    public int Count { get; private set; }

    public void Add(uint id)
    {
        if (2 * Count >= capacity)
            Grow();
        if (Place(id))
            Count++;
    }

    bool Place(uint id)
    {
        uint index = id % capacity;
        for (uint probes = 0; probes < capacity; probes++, index = (index + 1) % capacity)
        {
            if (slots[index] == 0) // <- here
            {
                slots[index] = id;
                return true;
            }
            if (slots[index] == id)
                break;
        }
        return false;
    }

    void Grow()
    {
        var old = new Span<uint>(slots, (int)capacity);
        uint* previous = slots;
        capacity *= 2;
        slots = (uint*)NativeMemory.Alloc(capacity, sizeof(uint));
        NativeMemory.Clear(slots, (nuint)old.Length * sizeof(uint));
        foreach (uint id in old)
            if (id != 0)
                Place(id);
        NativeMemory.Free(previous);
    }

    public void Dispose() => NativeMemory.Free(slots);
}

static class Program
{
    static void Main()
    {
        using var seen = new IdSet();
        foreach (uint id in new uint[] { 17, 34, 17, 3, 20, 34, 45, 62 })
            seen.Add(id);
        Console.WriteLine(seen.Count);
    }
}
