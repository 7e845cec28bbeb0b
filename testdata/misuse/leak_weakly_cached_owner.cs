// A cache holds the owners of native tiles weakly. An owner that nobody else keeps has no finalizer to free its tile.
// finding: leak
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

sealed unsafe class Tile
{
    const int Size = 16 * 16;
    readonly byte* heights;

    public Tile(int seed)
    {
        heights = (byte*)NativeMemory.Alloc(Size); // <- here
        for (int i = 0; i < Size; i++)
            heights[i] = (byte)(seed * i % 200);
    }

    public int HeightAt(int x, int y) => heights[16 * y + x];
}

static class Program
{
    static readonly Dictionary<int, WeakReference<Tile>> Cache = [];
    static readonly List<Tile> Visible = [];

    static Tile Load(int id)
    {
        if (Cache.TryGetValue(id, out WeakReference<Tile> entry) && entry.TryGetTarget(out Tile known))
            return known;
        var tile = new Tile(id);
        Cache[id] = new WeakReference<Tile>(tile);
        return tile;
    }

    static async Task Main()
    {
        Visible.Add(Load(3));
        Visible.Add(Load(4));
        await Task.Yield();
        Console.WriteLine(Load(3).HeightAt(2, 2));
        Console.WriteLine(Load(11).HeightAt(5, 1));
    }
}
