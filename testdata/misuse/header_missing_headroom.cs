// Prepends a frame's length in the headroom before its payload. One caller's array has no headroom.
// finding: header-write
using System;
using System.Buffers.Binary;
using System.IO;
using System.Text;

sealed unsafe class FrameWriter(Stream output)
{
    public const int Headroom = 8;

    public void Send(Span<byte> payload, int channel)
    {
        fixed (byte* body = payload)
        {
            var frame = new Span<byte>(body - Headroom, Headroom + payload.Length);
            BinaryPrimitives.WriteInt32LittleEndian(frame, frame.Length); // <- here
            BinaryPrimitives.WriteInt32LittleEndian(frame[4..], channel);
            output.Write(frame);
        }
    }
}

static class Program
{
    static Span<byte> Compose(string text)
    {
        var buffer = new byte[FrameWriter.Headroom + Encoding.UTF8.GetByteCount(text)];
        Span<byte> payload = buffer.AsSpan(FrameWriter.Headroom);
        Encoding.UTF8.GetBytes(text, payload);
        return payload;
    }

    static void Main()
    {
        var wire = new MemoryStream();
        var writer = new FrameWriter(wire);
        writer.Send(Compose("subscribe prices"), 1);
        writer.Send(Compose("subscribe trades"), 2);
        writer.Send(Encoding.UTF8.GetBytes("goodbye"), 0);
        Console.WriteLine(wire.Length);
    }
}
