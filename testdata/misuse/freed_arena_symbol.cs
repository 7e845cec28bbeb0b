// A cache outlives the arena that holds its text, and new chunks of the same size have been allocated since.
// finding: use-after-free
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

readonly unsafe struct Text(byte* start, int length)
{
    public ReadOnlySpan<byte> Bytes => new(start, length);
}

sealed unsafe class Arena
{
    const int ChunkSize = 64;
    readonly List<nint> chunks = [];
    int used = ChunkSize;

    public Text Copy(string text)
    {
        if (used + text.Length > ChunkSize)
        {
            chunks.Add((nint)NativeMemory.Alloc(ChunkSize));
            used = 0;
        }
        byte* start = (byte*)chunks[^1] + used;
        used += Encoding.ASCII.GetBytes(text, new Span<byte>(start, text.Length));
        return new Text(start, text.Length);
    }

    public void Reset()
    {
        foreach (nint chunk in chunks)
            NativeMemory.Free((void*)chunk);
        chunks.Clear();
        used = ChunkSize;
    }
}

static class Program
{
    static readonly Arena PerRequest = new();
    static readonly Dictionary<int, Text> Agents = [];

    static void Handle(int client, string path, string agent)
    {
        Text target = PerRequest.Copy(path);
        if (!Agents.TryGetValue(client, out Text known))
            Agents[client] = known = PerRequest.Copy(agent);
        string name = Encoding.ASCII.GetString(known.Bytes); // <- here
        Console.WriteLine($"{name} asks for {Encoding.ASCII.GetString(target.Bytes)}");
        PerRequest.Reset();
    }

    static void Main()
    {
        Handle(1, "/index", "reader/2.1");
        Handle(2, "/feed", "crawler/0.9");
        Handle(1, "/about", "reader/2.1");
    }
}
