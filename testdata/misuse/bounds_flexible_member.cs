// Allocates a header and its trailing bytes together, but sizes the header by adding up its fields without padding.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;

unsafe struct Entry
{
    public byte Level;
    public Entry* Older;
    public int Length;
    public fixed byte Text[1];
}

sealed unsafe class Journal : IDisposable
{
    const int HeaderSize = sizeof(byte) + sizeof(long) + sizeof(int);
    Entry* newest;

    public void Append(byte level, ReadOnlySpan<byte> text)
    {
        var entry = (Entry*)NativeMemory.Alloc((nuint)Math.Max(HeaderSize + text.Length, 32));
        entry->Level = level;
        entry->Older = newest;
        entry->Length = text.Length;
        newest = entry;
        text.CopyTo(new Span<byte>(entry->Text, text.Length)); // <- here
    }

    public void Dispose()
    {
        while (newest != null)
        {
            Entry* entry = newest;
            newest = entry->Older;
            Console.WriteLine($"{entry->Level} {Marshal.PtrToStringUTF8((nint)entry->Text, entry->Length)}");
            NativeMemory.Free(entry);
        }
    }
}

static class Program
{
    static void Main()
    {
        using var journal = new Journal();
        journal.Append(1, "started"u8);
        journal.Append(1, "index loaded"u8);
        journal.Append(3, "disk nearly full"u8);
    }
}
