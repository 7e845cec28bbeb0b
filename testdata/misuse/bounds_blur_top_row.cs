// Blurs an image in aligned native memory. The kernel clamps three edges and reads above the top row.
// finding: out-of-bounds
using System;
using System.Runtime.InteropServices;

sealed unsafe class Plane : IDisposable
{
    public readonly int Width, Height, Stride;
    readonly byte* pixels;

    public Plane(int width, int height)
    {
        (Width, Height, Stride) = (width, height, width + 63 & ~63);
        pixels = (byte*)NativeMemory.AlignedAlloc((nuint)(Stride * height), 64);
        NativeMemory.Clear(pixels, (nuint)(Stride * height));
    }

    public byte* Row(int y) => pixels + y * Stride;

    public void Dispose() => NativeMemory.AlignedFree(pixels);
}

static unsafe class Program
{
    static void Blur(Plane source, Plane target)
    {
        for (int y = source.Height - 1; y >= 0; y--)
        {
            for (int x = 0; x < source.Width; x++)
            {
                int sum = 0;
                for (int dy = -1; dy <= 1; dy++)
                {
                    byte* row = source.Row(Math.Min(y + dy, source.Height - 1));
                    for (int dx = -1; dx <= 1; dx++)
                        sum += row[Math.Clamp(x + dx, 0, source.Width - 1)]; // <- here
                }
                target.Row(y)[x] = (byte)(sum / 9);
            }
        }
    }

    static void Main()
    {
        // The row above the source may well lie in the block before it, which is live.
        using Plane target = new(20, 6), source = new(20, 6);
        for (int y = 0; y < source.Height; y++)
            new Span<byte>(source.Row(y), source.Width).Fill((byte)(40 * y));
        Blur(source, target);
        Console.WriteLine(target.Row(3)[10]);
    }
}
