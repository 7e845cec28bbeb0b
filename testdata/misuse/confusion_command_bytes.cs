// A command queue packs any struct into a byte array. One command holds a string.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

interface ICommand
{
    static abstract byte Code { get; }
}

record struct MoveTo(float X, float Y) : ICommand
{
    public static byte Code => 1;
}

record struct DrawLabel(string Text, long Colour) : ICommand
{
    public static byte Code => 2;
}

sealed class CommandQueue
{
    readonly byte[] bytes = new byte[256];

    public int Length { get; private set; }

    public void Add<T>(T command) where T : struct, ICommand
    {
        bytes[Length] = T.Code;
        Span<byte> body = bytes.AsSpan(Length + 8, Unsafe.SizeOf<T>());
        Unsafe.As<byte, T>(ref body[0]) = command; // <- here
        Length += 8 + body.Length;
    }
}

static class Program
{
    static void Main()
    {
        var queue = new CommandQueue();
        for (int tick = 0; tick < 3; tick++)
            queue.Add(new MoveTo(10 * tick, 0));
        queue.Add(new DrawLabel($"{queue.Length} bytes", 0x336699));
        Console.WriteLine(queue.Length);
    }
}
