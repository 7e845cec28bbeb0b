// A producer disposes of its pooled memory once a message is queued, before the consumer has read it.
// finding: use-after-free
using System;
using System.Buffers;
using System.Text;
using System.Threading.Channels;
using System.Threading.Tasks;

static class Program
{
    static async Task Produce(ChannelWriter<ReadOnlyMemory<byte>> queue, string[] lines)
    {
        using IMemoryOwner<byte> owner = MemoryPool<byte>.Shared.Rent(3000);
        Memory<byte> free = owner.Memory;
        foreach (string line in lines)
        {
            int length = Encoding.UTF8.GetBytes(line, free.Span);
            await queue.WriteAsync(free[..length]);
            free = free[length..];
        }
        queue.Complete();
    }

    static async Task<int> CountErrors(ChannelReader<ReadOnlyMemory<byte>> queue)
    {
        int errors = 0;
        await foreach (ReadOnlyMemory<byte> line in queue.ReadAllAsync())
        {
            if (line.Span.StartsWith("error"u8)) // <- here
                errors++;
        }
        return errors;
    }

    static async Task Main()
    {
        var queue = Channel.CreateUnbounded<ReadOnlyMemory<byte>>();
        string[] lines = ["info: started", "error: no such table", "error: rolled back"];
        await Task.Run(() => Produce(queue.Writer, lines));
        Console.WriteLine(await CountErrors(queue.Reader));
    }
}
