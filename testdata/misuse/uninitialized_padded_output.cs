// Writes fixed-width records to standard output without filling the part of a field that a short name leaves.
// finding: uninitialized-read
using System;
using System.Buffers.Text;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text;

[SkipLocalsInit]
sealed class Manifest(Stream output)
{
    const int NameWidth = 12, SizeWidth = 6, Width = NameWidth + SizeWidth + 1;
    readonly byte[] block = new byte[4 * Width];
    int used;

    public void Add(string name, int size)
    {
        Span<byte> record = stackalloc byte[Width];
        Encoding.ASCII.GetBytes(name, record[..NameWidth]);
        Utf8Formatter.TryFormat(size, record[NameWidth..], out _, new('D', SizeWidth));
        record[^1] = (byte)'\n';
        record.CopyTo(block.AsSpan(used));
        used += Width;
    }

    public void Flush()
    {
        output.Write(block, 0, used); // <- here
        used = 0;
    }
}

static class Program
{
    static void Main()
    {
        using Stream output = Console.OpenStandardOutput();
        var manifest = new Manifest(output);
        manifest.Add("chapter1.txt", 18200);
        manifest.Add("chapter2.txt", 9041);
        manifest.Flush();
        manifest.Add("index.txt", 733);
        manifest.Flush();
    }
}
