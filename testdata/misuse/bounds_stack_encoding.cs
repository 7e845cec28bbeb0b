// Gives the encoder a stack buffer of one byte a character, and the worst case as its capacity.
// finding: out-of-bounds
using System;
using System.Buffers;
using System.Text;

sealed unsafe class RecordWriter
{
    readonly ArrayBufferWriter<byte> output = new();

    public int Length => output.WrittenCount;

    public void WriteCount(uint value)
    {
        Span<byte> target = output.GetSpan(5);
        int used = 0;
        for (; value >= 128; value >>= 7)
            target[used++] = (byte)(value | 128);
        target[used++] = (byte)value;
        output.Advance(used);
    }

    public void WriteText(string text)
    {
        byte* scratch = stackalloc byte[text.Length];
        int capacity = Encoding.UTF8.GetMaxByteCount(text.Length), used;
        fixed (char* chars = text)
            used = Encoding.UTF8.GetBytes(chars, text.Length, scratch, capacity); // <- here
        WriteCount((uint)used);
        output.Write(new ReadOnlySpan<byte>(scratch, used));
    }
}

static class Program
{
    static void Main()
    {
        var writer = new RecordWriter();
        foreach ((string city, uint stations) in new[] { ("Lisbon", 56u), ("Madrid", 303u), ("Malmö", 3u) })
        {
            writer.WriteText(city);
            writer.WriteCount(stations);
        }
        Console.WriteLine(writer.Length);
    }
}
