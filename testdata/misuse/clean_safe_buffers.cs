// Native blocks and a mapped file are owned by SafeHandles, outlive Dispose by a count, and are freed by a finalizer.
// finding: none
using System;
using System.Buffers;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class HeapBuffer : SafeBuffer
{
    public static int Released;

    public HeapBuffer(int size) : base(ownsHandle: true)
    {
        SetHandle(Marshal.AllocHGlobal(size));
        Initialize((ulong)size);
    }

    protected override bool ReleaseHandle()
    {
        Marshal.FreeHGlobal(handle);
        Released++;
        return true;
    }
}

sealed unsafe class BufferMemory : MemoryManager<byte>
{
    readonly SafeBuffer buffer;
    readonly byte* start;
    readonly int length;

    public BufferMemory(SafeBuffer buffer, int length)
    {
        (this.buffer, this.length) = (buffer, length);
        buffer.AcquirePointer(ref start);
    }

    public override Span<byte> GetSpan() => new(start, length);

    public override MemoryHandle Pin(int elementIndex = 0) => new(start + elementIndex, pinnable: this);

    public override void Unpin() { }

    protected override void Dispose(bool disposing) => buffer.ReleasePointer();
}

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon() => new HeapBuffer(8).Write(0, 1L);

    static void Main()
    {
        var buffer = new HeapBuffer(12);
        buffer.WriteArray(0, [1, 2, 3], 0, 3);
        using (var memory = new BufferMemory(buffer, 12))
        {
            buffer.Dispose();
            buffer.Dispose();
            using MemoryHandle pin = memory.Memory[8..].Pin();
            Console.WriteLine($"{*(int*)pin.Pointer} {memory.Memory.Span[4]} released {HeapBuffer.Released}");
        }
        Abandon();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"released {HeapBuffer.Released}");

        string path = Path.GetTempFileName();
        File.WriteAllText(path, "first line\nsecond line\n");
        using (MemoryMappedFile file = MemoryMappedFile.CreateFromFile(path))
        {
            // The second view is likely to get the addresses that the first one had.
            for (int pass = 0; pass < 2; pass++)
            {
                using MemoryMappedViewAccessor view = file.CreateViewAccessor();
                using var memory = new BufferMemory(view.SafeMemoryMappedViewHandle, (int)view.Capacity);
                Span<byte> text = memory.GetSpan();
                text[pass == 0 ? 0 : text.IndexOf((byte)'\n') + 1] -= 32;
            }
        }
        Console.Write(File.ReadAllText(path));
        File.Delete(path);
    }
}
