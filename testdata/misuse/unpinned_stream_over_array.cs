// Opens a stream over an array inside a fixed block, and reads on after the block in the same method.
// finding: unpinned-pointer
using System;
using System.IO;
using System.Text;

readonly record struct Chunk(string Tag, int Length);

static unsafe class Program
{
    static byte[] Pack(params Chunk[] chunks)
    {
        var file = new MemoryStream();
        using var writer = new BinaryWriter(file, Encoding.ASCII);
        writer.Write(chunks.Length);
        foreach (Chunk chunk in chunks)
        {
            writer.Write(chunk.Length);
            writer.Write(chunk.Tag);
        }
        return file.ToArray();
    }

    static Chunk[] Unpack(byte[] file)
    {
        BinaryReader reader;
        Chunk[] chunks;
        fixed (byte* start = file)
        {
            reader = new BinaryReader(new UnmanagedMemoryStream(start, file.Length), Encoding.ASCII);
            chunks = new Chunk[reader.ReadInt32()];
        }
        for (int i = 0; i < chunks.Length; i++)
        {
            int length = reader.ReadInt32(); // <- here
            chunks[i] = new Chunk(reader.ReadString(), length);
        }
        GC.KeepAlive(file);
        return chunks;
    }

    static void Main()
    {
        foreach (Chunk chunk in Unpack(Pack(new("head", 13), new("data", 4096))))
            Console.WriteLine(chunk);
    }
}
