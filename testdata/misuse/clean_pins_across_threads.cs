// Raw pointers are used on other threads and across awaits, while some pin, not always their own, holds the array.
// finding: none
using System;
using System.Buffers;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

sealed class Meter
{
    public int Low, High;
}

static class Program
{
    static unsafe void Brighten(byte[] pixels, int width)
    {
        fixed (byte* start = pixels)
        {
            nint shared = (nint)start;
            Parallel.For(0, pixels.Length / width, y =>
            {
                for (byte* at = (byte*)shared + y * width, end = at + width; at < end; at++)
                    *at += (byte)y;
            });
        }
    }

    static unsafe nint AddressOf(MemoryHandle pin) => (nint)pin.Pointer;

    static async Task HandOver(byte[] pixels)
    {
        MemoryHandle first = pixels.AsMemory(8).Pin();
        nint address = AddressOf(first);
        await Task.Yield();
        using var second = new PinnedGCHandle<byte[]>(pixels);
        first.Dispose();
        await Task.Run(GC.Collect);
        Marshal.WriteByte(address, -8, 100);
    }

    static unsafe void PinnedElsewhere(Meter meter)
    {
        using SemaphoreSlim pinned = new(0), finished = new(0);
        var holder = new Thread(() =>
        {
            fixed (int* low = &meter.Low)
            {
                pinned.Release();
                finished.Wait();
                *low += 1;
            }
        });
        holder.Start();
        pinned.Wait();
        var high = (int*)Unsafe.AsPointer(ref meter.High);
        GC.Collect();
        *high = 9;
        finished.Release();
        holder.Join();
    }

    // A reference made from a pinned pointer is tracked by the collector, and needs the pin no longer.
    static unsafe Span<byte> Tail(byte[] pixels, int length)
    {
        fixed (byte* start = pixels)
            return new Span<byte>(start + pixels.Length - length, length);
    }

    static async Task Main()
    {
        var pixels = new byte[8 * 6];
        Brighten(pixels, 8);
        await HandOver(pixels);
        Span<byte> tail = Tail(pixels, 3);
        GC.Collect();
        tail.Fill(50);
        Console.WriteLine(pixels.Sum(pixel => pixel));

        var meter = new Meter();
        PinnedElsewhere(meter);
        Console.WriteLine($"{meter.Low} {meter.High}");
    }
}
