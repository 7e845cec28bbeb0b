// A lock-free stack packs a version and a flag beside each address, and threads swap the words with Interlocked.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

unsafe struct Item
{
    public Item* Next;
    public long Uses;
}

sealed unsafe class FreeList
{
    const long AddressMask = (1L << 48) - 8, Recycled = 1;
    long head;

    static Item* ItemOf(long word) => (Item*)(word & AddressMask);

    // The version comes out of a word that also holds another block's address.
    static long Successor(long word, Item* item) => (long)item | (word >>> 48) + 1 << 48 | Recycled;

    public void Push(Item* item)
    {
        long seen;
        do
        {
            seen = Volatile.Read(ref head);
            item->Next = ItemOf(seen);
        }
        while (Interlocked.CompareExchange(ref head, Successor(seen, item), seen) != seen);
    }

    public Item* Pop()
    {
        while (true)
        {
            long seen = Volatile.Read(ref head);
            Item* item = ItemOf(seen);
            if (item == null || Interlocked.CompareExchange(ref head, Successor(seen, item->Next), seen) == seen)
                return item;
        }
    }
}

static unsafe class Program
{
    static readonly FreeList Items = new();

    static void Work()
    {
        for (int i = 0; i < 200; i++)
        {
            Item* item = Items.Pop();
            item->Uses++;
            Items.Push(item);
        }
    }

    static void Main()
    {
        for (int i = 0; i < 4; i++)
            Items.Push((Item*)NativeMemory.AllocZeroed((nuint)sizeof(Item)));
        Thread[] workers = [.. Enumerable.Range(0, 3).Select(_ => new Thread(Work))];
        Array.ForEach(workers, worker => worker.Start());
        Array.ForEach(workers, worker => worker.Join());

        long uses = 0;
        for (Item* item = Items.Pop(); item != null; item = Items.Pop())
        {
            uses += item->Uses;
            NativeMemory.Free(item);
        }
        Console.WriteLine(uses);
    }
}
