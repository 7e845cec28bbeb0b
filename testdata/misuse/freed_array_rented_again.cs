// Reads a reply after its buffer has gone back to the pool, and the next request has rented one of the same size.
// finding: use-after-free
using System;
using System.Buffers;
using System.Text;

sealed class Message(string text) : IDisposable
{
    readonly IMemoryOwner<byte> owner = MemoryPool<byte>.Shared.Rent(64);

    public Memory<byte> Encode() => owner.Memory[..Encoding.UTF8.GetBytes(text, owner.Memory.Span)];

    public void Dispose() => owner.Dispose();
}

static class Program
{
    static void Main()
    {
        Memory<byte> reply;
        using (var first = new Message("granted"))
            reply = first.Encode();
        using var second = new Message("refused");
        second.Encode();
        Console.WriteLine(Encoding.UTF8.GetString(reply.Span)); // <- here
    }
}
