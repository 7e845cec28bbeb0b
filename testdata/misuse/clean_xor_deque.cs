// A deque with one word of links a node works outside strict pointer safety, also where freed addresses are reused.
// finding: none
// check: --pointer-safety=preferred
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;

unsafe struct Cell
{
    public nint Links;
    public int Value;
}

sealed unsafe class Deque
{
    Cell* front, back;

    public bool IsEmpty => front == null;

    public void Reverse()
    {
        Cell* first = front;
        front = back;
        back = first;
    }

    public void PushBack(int value)
    {
        var cell = (Cell*)NativeMemory.Alloc((nuint)sizeof(Cell));
        *cell = new Cell { Links = (nint)back, Value = value };
        if (back == null)
            front = cell;
        else
            back->Links ^= (nint)cell;
        back = cell;
    }

    public int PopFront()
    {
        Cell* cell = front;
        int value = cell->Value;
        front = (Cell*)cell->Links;
        NativeMemory.Free(cell);

        // The freed address is only a number here.
        if (front == null)
            back = null;
        else
            front->Links ^= (nint)cell;
        return value;
    }

    public string Bookmark() => ((nint)front).ToString("x");
}

static unsafe class Program
{
    static void Main()
    {
        var deque = new Deque();
        var order = new List<int>();
        for (int i = 1; i <= 20; i++)
        {
            deque.PushBack(i);
            if (i % 3 == 0)
                order.Add(deque.PopFront());
            if (i % 7 == 0)
                deque.Reverse();
        }
        ((Cell*)nint.Parse(deque.Bookmark(), NumberStyles.HexNumber))->Value *= -1;
        while (!deque.IsEmpty)
            order.Add(deque.PopFront());
        Console.WriteLine(string.Join(' ', order));
    }
}
