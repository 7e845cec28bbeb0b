// A slab allocator finds a slab's header by masking a cell's address, and threads its free list through the cells.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

unsafe struct Slab
{
    public Slab* Next;
    public void** Free;
    public int Live;
}

sealed unsafe class SlabAllocator(int cellSize)
{
    const int SlabSize = 512;
    Slab* slabs;

    public int Slabs { get; private set; }

    public void* Allocate()
    {
        Slab* slab = slabs;
        while (slab != null && slab->Free == null)
            slab = slab->Next;
        if (slab == null)
            slab = AddSlab();
        void** cell = slab->Free;
        slab->Free = (void**)*cell;
        slab->Live++;
        return cell;
    }

    Slab* AddSlab()
    {
        var slab = (Slab*)NativeMemory.AlignedAlloc(SlabSize, SlabSize);
        *slab = new Slab { Next = slabs };
        for (byte* cell = (byte*)slab + SlabSize - cellSize; cell >= slab + 1; cell -= cellSize)
        {
            *(void**)cell = slab->Free;
            slab->Free = (void**)cell;
        }
        Slabs++;
        return slabs = slab;
    }

    public void Release(void* cell)
    {
        var slab = (Slab*)((nint)cell & -SlabSize);
        *(void**)cell = slab->Free;
        slab->Free = (void**)cell;
        if (--slab->Live > 0)
            return;
        fixed (Slab** head = &slabs)
        {
            Slab** link = head;
            while (*link != slab)
                link = &(*link)->Next;
            *link = slab->Next;
        }
        NativeMemory.AlignedFree(slab);
        Slabs--;
    }
}

static unsafe class Program
{
    static void Main()
    {
        var allocator = new SlabAllocator(48);
        var cells = new Queue<nint>();
        long sum = 0;
        for (int i = 0; i < 60; i++)
        {
            var cell = (long*)allocator.Allocate();
            cell[5] = i;
            cells.Enqueue((nint)cell);
            if (i % 3 == 2)
                allocator.Release((void*)cells.Dequeue());
        }
        Console.WriteLine($"{cells.Count} cells in {allocator.Slabs} slabs");
        foreach (nint cell in cells)
        {
            sum += ((long*)cell)[5];
            allocator.Release((void*)cell);
        }
        Console.WriteLine($"{sum}, {allocator.Slabs} slabs");
    }
}
