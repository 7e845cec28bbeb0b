// Reserves room for a length in a pooled writer, and fills it in after the writer has moved to a larger array.
// finding: use-after-free
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Text;

sealed class PooledWriter : IBufferWriter<byte>, IDisposable
{
    byte[] buffer = ArrayPool<byte>.Shared.Rent(64);

    public int Count { get; private set; }

    public void Advance(int count) => Count += count;

    public Span<byte> GetSpan(int sizeHint = 0) => GetMemory(sizeHint).Span;

    public Memory<byte> GetMemory(int sizeHint = 0)
    {
        if (buffer.Length - Count < Math.Max(sizeHint, 1))
        {
            byte[] larger = ArrayPool<byte>.Shared.Rent(2 * buffer.Length + sizeHint);
            buffer.AsSpan(0, Count).CopyTo(larger);
            ArrayPool<byte>.Shared.Return(buffer);
            buffer = larger;
        }
        return buffer.AsMemory(Count);
    }

    public void Dispose() => ArrayPool<byte>.Shared.Return(buffer);
}

static class Program
{
    static void WriteSection(PooledWriter writer, params string[] fields)
    {
        Span<byte> prefix = writer.GetSpan(sizeof(int));
        writer.Advance(sizeof(int));
        int start = writer.Count;
        foreach (string field in fields)
            Encoding.UTF8.GetBytes(field, writer);
        BinaryPrimitives.WriteInt32BigEndian(prefix, writer.Count - start); // <- here
    }

    static void Main()
    {
        using var writer = new PooledWriter();
        WriteSection(writer, "id", "name");
        WriteSection(writer, "7", new string('n', 90));
        Console.WriteLine(writer.Count);
    }
}
