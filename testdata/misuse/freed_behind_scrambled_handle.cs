// Scrambled handles are allowed outside strict pointer safety, but this one names a session that was closed.
// finding: use-after-free
// check: --pointer-safety=preferred
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

struct Session
{
    public int Requests;
    public long Bytes;
}

static unsafe class Sessions
{
    static readonly ulong Salt = 0x1357_9BDF_2468;

    static Session* Resolve(ulong handle) => (Session*)(handle ^ Salt);

    public static ulong Open() => (ulong)NativeMemory.AllocZeroed((nuint)sizeof(Session)) ^ Salt;

    public static void Record(ulong handle, int bytes)
    {
        Session* session = Resolve(handle);
        session->Requests++; // <- here
        session->Bytes += bytes;
    }

    public static Session Close(ulong handle)
    {
        Session last = *Resolve(handle);
        NativeMemory.Free(Resolve(handle));
        return last;
    }
}

static class Program
{
    static void Main()
    {
        ulong upload = Sessions.Open(), search = Sessions.Open();
        var traffic = new Queue<(ulong Handle, int Bytes)>([(upload, 900), (search, 40), (upload, 0), (upload, 12)]);
        while (traffic.TryDequeue(out var packet))
        {
            if (packet.Bytes == 0)
                Console.WriteLine(Sessions.Close(packet.Handle).Bytes);
            else
                Sessions.Record(packet.Handle, packet.Bytes);
        }
        Console.WriteLine(Sessions.Close(search).Bytes);
    }
}
