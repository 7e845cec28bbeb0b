// Pages declare their payloads free of pointers, and an overflow page is linked from the end of a payload.
// finding: leak
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

unsafe struct Page
{
    public const int Capacity = 48;
    public Page* Next;
    public fixed byte Payload[Capacity];
}

static unsafe class Program
{
    const int Inline = Page.Capacity - sizeof(long);
    static Page* first;

    static void Store(ReadOnlySpan<byte> value)
    {
        var page = (Page*)NativeMemory.AllocZeroed((nuint)sizeof(Page));
        Vitro.Pointers.DeclareNoPointers(page->Payload, Page.Capacity);
        page->Next = first;
        first = page;
        value[..Math.Min(value.Length, Inline)].CopyTo(new Span<byte>(page->Payload, Inline));
        if (value.Length <= Inline)
            return;
        void* overflow = NativeMemory.Alloc((nuint)(value.Length - Inline)); // <- here
        value[Inline..].CopyTo(new Span<byte>(overflow, value.Length - Inline));
        *(void**)(page->Payload + Inline) = overflow;
    }

    static void Main()
    {
        Store("short"u8);
        Store("a value that is too long to fit in the payload of one page"u8);
        Store("last"u8);
        for (Page* page = first; page != null; page = page->Next)
            Console.WriteLine((char)page->Payload[0]);
    }
}

namespace Vitro
{
    static unsafe class Pointers
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareNoPointers(void* start, nuint size) { }
    }
}
