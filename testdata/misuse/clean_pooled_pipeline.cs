// Pooled arrays change hands between threads, are rented again after their return, and are compared once returned.
// finding: none
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO.Pipelines;
using System.Text;
using System.Threading.Channels;
using System.Threading.Tasks;

static class Program
{
    static async Task Produce(PipeWriter output)
    {
        for (int i = 0; i < 60; i++)
        {
            Encoding.UTF8.GetBytes($"{i}:{new string('x', i)}\n", output);
            if (i % 7 == 0)
                await output.FlushAsync();
        }
        await output.CompleteAsync();
    }

    static async Task SplitLines(PipeReader input, ChannelWriter<(IMemoryOwner<byte>, int)> lines)
    {
        for (bool done = false; !done;)
        {
            ReadResult result = await input.ReadAsync();
            ReadOnlySequence<byte> rest = result.Buffer;
            while (rest.PositionOf((byte)'\n') is SequencePosition end)
            {
                ReadOnlySequence<byte> line = rest.Slice(0, end);
                IMemoryOwner<byte> owner = MemoryPool<byte>.Shared.Rent((int)line.Length);
                line.CopyTo(owner.Memory.Span);
                await lines.WriteAsync((owner, (int)line.Length));
                rest = rest.Slice(line.Length + 1);
            }
            input.AdvanceTo(rest.Start, rest.End);
            done = result.IsCompleted;
        }
        await input.CompleteAsync();
        lines.Complete();
    }

    static async Task<int> Consume(ChannelReader<(IMemoryOwner<byte>, int)> lines)
    {
        var kept = new ArrayBufferWriter<byte>(8);
        await foreach ((IMemoryOwner<byte> owner, int length) in lines.ReadAllAsync())
        {
            kept.Write(owner.Memory.Span[..length]);
            owner.Dispose();
            owner.Dispose();
        }
        return kept.WrittenSpan.Count((byte)'x');
    }

    static void PrivatePool()
    {
        ArrayPool<string> pool = ArrayPool<string>.Create(64, 2);
        var outstanding = new HashSet<string[]>();
        for (int round = 0; round < 3; round++)
        {
            string[] names = pool.Rent(10), none = pool.Rent(0);
            outstanding.Add(names);
            names[0] = $"round {round}";
            Console.WriteLine(names[0]);
            pool.Return(names, clearArray: true);
            outstanding.Remove(names);

            // Every request for nothing gets the same empty array.
            pool.Return(pool.Rent(0));
            pool.Return(none);
        }
        Console.WriteLine(outstanding.Count);
    }

    static async Task Main()
    {
        var pipe = new Pipe(new PipeOptions(minimumSegmentSize: 64));
        var lines = Channel.CreateBounded<(IMemoryOwner<byte>, int)>(4);
        Task<int> count = Task.Run(() => Consume(lines.Reader));
        await Task.WhenAll(Task.Run(() => Produce(pipe.Writer)), SplitLines(pipe.Reader, lines.Writer));
        Console.WriteLine(await count);
        PrivatePool();
    }
}
