// A sorter keeps only its latest delegate alive, while an earlier index still holds the thunk of the one before.
// finding: dangling-function
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[UnmanagedFunctionPointer(CallingConvention.Cdecl)]
delegate int Compare(int a, int b);

unsafe struct SortedIndex
{
    public delegate* unmanaged[Cdecl]<int, int, int> Compare;
    public int Count;
    public fixed int Keys[8];

    public void Insert(int key)
    {
        int place = Count++;
        while (place > 0)
        {
            if (Compare(Keys[place - 1], key) <= 0) // <- here
                break;
            Keys[place] = Keys[place - 1];
            place--;
        }
        Keys[place] = key;
    }
}

static unsafe class Program
{
    static Compare keptAlive;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static SortedIndex ByRemainder(int modulus)
    {
        keptAlive = (a, b) => a % modulus - b % modulus;
        return new SortedIndex { Compare = (delegate* unmanaged[Cdecl]<int, int, int>)Marshal.GetFunctionPointerForDelegate(keptAlive) };
    }

    static void Main()
    {
        SortedIndex byDigit = ByRemainder(10);
        byDigit.Insert(19);
        byDigit.Insert(42);
        SortedIndex byWeekday = ByRemainder(7);
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        byWeekday.Insert(13);
        byWeekday.Insert(15);
        Console.WriteLine($"{byDigit.Keys[0]} {byWeekday.Keys[0]}");
        byDigit.Insert(35);
    }
}
