// Pages hold no pointers while they hold pixels. Once recycled they withdraw that, and link the free list.
// finding: none
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Vitro;

static unsafe class Pages
{
    public const int Size = 128;
    static void** idle;

    public static int Allocated { get; private set; }

    public static byte* Take()
    {
        void** page = idle;
        if (page != null)
            idle = (void**)*page;
        else
        {
            page = (void**)NativeMemory.Alloc(Size);
            Allocated++;
        }
        Pointers.DeclareNoPointers(page, Size);
        return (byte*)page;
    }

    public static void Recycle(byte* page)
    {
        Pointers.UndeclareNoPointers(page, Size);
        *(void**)page = idle;
        idle = (void**)page;
    }
}

static unsafe class Program
{
    static byte* background;

    static byte* Gradient(int step)
    {
        byte* page = Pages.Take();
        for (int i = 0; i < Pages.Size; i++)
            page[i] = (byte)(i * step);
        return page;
    }

    static void Main()
    {
        // A pointer to a range without pointers still reaches it.
        background = Gradient(1);
        for (int frame = 1; frame <= 3; frame++)
        {
            byte* first = Gradient(frame), second = Gradient(2 * frame), third = Gradient(3 * frame);
            Console.WriteLine(background[9] + first[9] + second[9] + third[9]);
            Pages.Recycle(first);
            Pages.Recycle(second);
            Pages.Recycle(third);
        }
        Console.WriteLine($"{Pages.Allocated} pages");
    }
}

namespace Vitro
{
    static unsafe class Pointers
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareNoPointers(void* start, nuint size) { }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void UndeclareNoPointers(void* start, nuint size) { }
    }
}
