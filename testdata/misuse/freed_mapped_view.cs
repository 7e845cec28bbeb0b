// Returns a span into a mapped file from the method that unmaps it.
// finding: use-after-free
using System;
using System.IO;
using System.IO.MemoryMappedFiles;

static unsafe class Program
{
    const int RecordSize = 16, Records = 32;

    static MemoryMappedFile CreateStore()
    {
        MemoryMappedFile store = MemoryMappedFile.CreateNew(null, RecordSize * Records);
        using MemoryMappedViewAccessor view = store.CreateViewAccessor();
        for (long i = 0; i < Records; i++)
        {
            view.Write(i * RecordSize, 10 * i);
            view.Write(i * RecordSize + sizeof(long), i * i);
        }
        return store;
    }

    static ReadOnlySpan<long> Find(MemoryMappedFile store, long key)
    {
        using MemoryMappedViewAccessor view = store.CreateViewAccessor();
        byte* start = null;
        view.SafeMemoryMappedViewHandle.AcquirePointer(ref start);
        try
        {
            for (byte* record = start; record < start + RecordSize * Records; record += RecordSize)
                if (*(long*)record == key)
                    return new ReadOnlySpan<long>(record, 2);
            throw new InvalidDataException($"no record {key}");
        }
        finally
        {
            view.SafeMemoryMappedViewHandle.ReleasePointer();
        }
    }

    static void Main()
    {
        using MemoryMappedFile store = CreateStore();
        ReadOnlySpan<long> record = Find(store, 70);
        long value = record[1]; // <- here
        Console.WriteLine(value);
    }
}
