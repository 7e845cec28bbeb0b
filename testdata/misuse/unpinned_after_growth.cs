// A ring starts on the pinned heap and keeps a raw pointer, but grows into an ordinary array.
// finding: unpinned-pointer
using System;
using System.Runtime.CompilerServices;

sealed unsafe class Ring
{
    int[] storage = GC.AllocateArray<int>(4, pinned: true);
    int* slots;
    int head, count;

    public Ring() => slots = (int*)Unsafe.AsPointer(ref storage[0]);

    public int Count => count;

    public void Enqueue(int value)
    {
        if (count == storage.Length)
            Grow();
        slots[head + count++ & storage.Length - 1] = value; // <- here
    }

    public int Dequeue()
    {
        int value = slots[head];
        head = head + 1 & storage.Length - 1;
        count--;
        return value;
    }

    void Grow()
    {
        int old = storage.Length;
        Array.Resize(ref storage, 2 * old);
        Array.Copy(storage, 0, storage, old, head);
        slots = (int*)Unsafe.AsPointer(ref storage[0]);
    }
}

static class Program
{
    static void Main()
    {
        var frontier = new Ring();
        frontier.Enqueue(1);
        while (frontier.Count > 0)
        {
            int node = frontier.Dequeue();
            Console.WriteLine(node);
            for (int child = 2 * node; child < 12 && child <= 2 * node + 1; child++)
                frontier.Enqueue(child);
        }
    }
}
