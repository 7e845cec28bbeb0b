// Sends an address through a mailbox seven bits at a time, like any other number.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

sealed class Mailbox
{
    readonly Queue<byte> bytes = new();

    public void Put(ulong value)
    {
        for (; value >= 128; value >>= 7)
            bytes.Enqueue((byte)(value & 127 | 128));
        bytes.Enqueue((byte)value);
    }

    public ulong Take()
    {
        ulong value = 0;
        for (int shift = 0; ; shift += 7)
        {
            byte next = bytes.Dequeue();
            value |= (ulong)(next & 127) << shift;
            if (next < 128)
                return value;
        }
    }
}

static unsafe class Program
{
    static void Serve(Mailbox mailbox)
    {
        var target = new Span<short>((void*)mailbox.Take(), (int)mailbox.Take());
        short level = (short)mailbox.Take();
        target.Fill(level); // <- here
    }

    static void Main()
    {
        const int Samples = 48;
        var track = (short*)NativeMemory.AllocZeroed(Samples, sizeof(short));
        var mailbox = new Mailbox();
        mailbox.Put((ulong)track);
        mailbox.Put(Samples);
        mailbox.Put(1200);
        Serve(mailbox);
        Console.WriteLine(track[Samples - 1]);
        NativeMemory.Free(track);
    }
}
