// A readonly field makes each Dispose work on a copy of the MemoryHandle, so a second Dispose frees its handle again.
// finding: double-free
// check: --pointer-safety=relaxed
using System;
using System.Buffers;

sealed unsafe class Surface(Memory<uint> pixels, int width) : IDisposable
{
    readonly MemoryHandle pin = pixels.Pin();

    public void FillRow(int y, uint colour) => new Span<uint>((uint*)pin.Pointer + y * width, width).Fill(colour);

    public void Dispose()
    {
        pin.Dispose(); // <- here
    }
}

sealed class Painter(Surface surface, bool leaveOpen) : IDisposable
{
    public void Stripes(int rows)
    {
        for (int y = 0; y < rows; y++)
            surface.FillRow(y, y % 2 == 0 ? 0xFFFFFFu : 0x202020u);
    }

    public void Dispose()
    {
        if (!leaveOpen)
            surface.Dispose();
    }
}

static class Program
{
    static uint Render(bool leaveOpen)
    {
        var pixels = new uint[8 * 4];
        using var surface = new Surface(pixels, 8);
        using var painter = new Painter(surface, leaveOpen);
        painter.Stripes(4);
        return pixels[^1];
    }

    static void Main()
    {
        Console.WriteLine(Render(leaveOpen: true));
        Console.WriteLine(Render(leaveOpen: false));
    }
}
