// A native hash table initializes only its control bytes, and copies and reorders slots that are empty or have padding.
// finding: none
using System;
using System.Runtime.InteropServices;

struct Slot
{
    public short Key;
    public double Value;
}

sealed unsafe class Table : IDisposable
{
    int capacity, count;
    Slot* slots;

    public Table() => Allocate(8);

    Table(Table source)
    {
        (capacity, count) = (source.capacity, source.count);
        slots = (Slot*)NativeMemory.Alloc(Size);
        for (nuint i = 0; i < Size; i++)
            ((byte*)slots)[i] = ((byte*)source.slots)[i];
    }

    nuint Size => (nuint)(capacity * (sizeof(Slot) + 1));

    bool* Full => (bool*)(slots + capacity);

    public Table Clone() => new(this);

    void Allocate(int slotCount)
    {
        (capacity, count) = (slotCount, 0);
        slots = (Slot*)NativeMemory.Alloc(Size);
        NativeMemory.Clear(Full, (nuint)capacity);
    }

    int Find(short key)
    {
        for (int index = key * 7 & capacity - 1; ; index = index + 1 & capacity - 1)
        {
            Slot slot = slots[index];
            if (!Full[index] || slot.Key == key)
                return index;
        }
    }

    public double Get(short key) => Find(key) is var index && Full[index] ? slots[index].Value : -1;

    public void Set(short key, double value)
    {
        if (4 * count >= 3 * capacity)
            Grow();
        int index = Find(key);
        count += Full[index] ? 0 : 1;
        Full[index] = true;
        slots[index].Key = key;
        slots[index].Value = value;
    }

    void Grow()
    {
        Slot[] old = new Span<Slot>(slots, capacity).ToArray();
        bool[] full = new Span<bool>(Full, capacity).ToArray();
        Array.Reverse(old);
        Array.Reverse(full);
        NativeMemory.Free(slots);
        Allocate(2 * capacity);
        for (int i = 0; i < old.Length; i++)
        {
            object boxed = old[i];
            if (full[i])
                Set(((Slot)boxed).Key, ((Slot)boxed).Value);
        }
    }

    public void Dispose() => NativeMemory.Free(slots);
}

static class Program
{
    static void Main()
    {
        using var table = new Table();
        for (short key = 1; key < 90; key += 3)
            table.Set(key, key / 4.0);
        using Table snapshot = table.Clone();
        table.Set(10, 0);
        Console.WriteLine($"{table.Get(10)} {snapshot.Get(10)} {snapshot.Get(88)} {snapshot.Get(11)}");
    }
}
