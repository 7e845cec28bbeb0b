// Pins a buffer only while a transfer is queued. The device fills it later.
// finding: unpinned-pointer
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Threading.Tasks;

sealed unsafe class Device
{
    readonly Queue<(nint Target, int Length, TaskCompletionSource<int> Done)> pending = new();
    byte sequence;

    public Task<int> Submit(MemoryHandle target, int length)
    {
        var done = new TaskCompletionSource<int>(TaskCreationOptions.RunContinuationsAsynchronously);
        pending.Enqueue(((nint)target.Pointer, length, done));
        return done.Task;
    }

    public void Poll()
    {
        while (pending.TryDequeue(out var transfer))
        {
            for (int i = 0; i < transfer.Length; i++)
                ((byte*)transfer.Target)[i] = sequence++; // <- here
            transfer.Done.SetResult(transfer.Length);
        }
    }
}

static class Program
{
    static async Task<int> ReadHeader(Device device, Memory<byte> buffer)
    {
        using MemoryHandle pin = buffer.Pin();
        return await device.Submit(pin, buffer.Length);
    }

    static Task<int> ReadBody(Device device, Memory<byte> buffer)
    {
        using MemoryHandle pin = buffer.Pin();
        return device.Submit(pin, buffer.Length);
    }

    static async Task Main()
    {
        var device = new Device();
        byte[] header = new byte[4], body = new byte[12];
        Task<int> first = ReadHeader(device, header), second = ReadBody(device, body);
        await Task.Run(device.Poll);
        Console.WriteLine($"{await first + await second} {Convert.ToHexString(body)}");
    }
}
