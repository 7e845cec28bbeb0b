// A MemoryManager reports its size rounded up to a page, and a stream fills all that it was offered.
// finding: out-of-bounds
using System;
using System.Buffers;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

sealed unsafe class NativeOwner(int size) : MemoryManager<byte>
{
    const int Page = 256;
    readonly byte* bytes = (byte*)NativeMemory.Alloc((nuint)size);

    public override Span<byte> GetSpan() => new(bytes, (size + Page - 1) / Page * Page);

    public override MemoryHandle Pin(int elementIndex = 0) => new(bytes + elementIndex);

    public override void Unpin() { }

    protected override void Dispose(bool disposing) => NativeMemory.Free(bytes);
}

static class Program
{
    static int Sum(ReadOnlySpan<byte> bytes)
    {
        int sum = 0;
        foreach (byte value in bytes)
            sum += value;
        return sum;
    }

    static async Task<int> Checksum(Stream input, int bufferSize)
    {
        using IMemoryOwner<byte> owner = new NativeOwner(bufferSize);
        int sum = 0;
        while (true)
        {
            await Task.Yield();
            int read = await input.ReadAsync(owner.Memory); // <- here
            if (read == 0)
                return sum;
            sum += Sum(owner.Memory.Span[..read]);
        }
    }

    static async Task Main()
    {
        var content = new byte[1000];
        Array.Fill(content, (byte)3);
        Console.WriteLine(await Checksum(new MemoryStream(content), 512));
        Console.WriteLine(await Checksum(new MemoryStream(content, 0, 200), 250));
        Console.WriteLine(await Checksum(new MemoryStream(content), 250));
    }
}
