// An arena aligns with remainders and negated masks, and a tree in it links its nodes by offsets from themselves.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.InteropServices;

unsafe struct Node
{
    public int Key, Left, Right;

    public static Node* Follow(int* link) => *link == 0 ? null : (Node*)((byte*)link + *link);

    public static void Attach(int* link, Node* child) => *link = (int)((byte*)child - (byte*)link);
}

sealed unsafe class Arena : IDisposable
{
    byte* start = (byte*)NativeMemory.Alloc(1024);
    long used;

    public byte* Start => start;

    public void* Take(int size, int alignment)
    {
        long address = (long)start + used;
        if (alignment == 4)
            address += -address & 3;
        else if (address % alignment != 0)
            address = address - address % alignment + alignment;
        used = address + size - (long)start;
        return (void*)address;
    }

    // The links are relative, so they hold in the copy.
    public void Compact()
    {
        var exact = (byte*)NativeMemory.Alloc((nuint)used);
        Buffer.MemoryCopy(start, exact, used, used);
        NativeMemory.Free(start);
        start = exact;
    }

    public void Dispose() => NativeMemory.Free(start);
}

static unsafe class Program
{
    static void Insert(Node* at, Node* node)
    {
        int* link = node->Key < at->Key ? &at->Left : &at->Right;
        if (*link == 0)
            Node.Attach(link, node);
        else
            Insert(Node.Follow(link), node);
    }

    static string InOrder(Node* node) =>
        node == null ? "" : $"{InOrder(Node.Follow(&node->Left))}{node->Key} {InOrder(Node.Follow(&node->Right))}";

    static void Main()
    {
        using var arena = new Arena();
        foreach (int key in new[] { 50, 20, 70, 10, 30, 60, 80, 25 })
        {
            var node = (Node*)arena.Take(sizeof(Node), key % 20 == 0 ? 4 : 8);
            *node = new Node { Key = key };
            if (node != arena.Start)
                Insert((Node*)arena.Start, node);
            *(byte*)arena.Take(1, 1) = (byte)key;
        }
        Console.WriteLine(InOrder((Node*)arena.Start).TrimEnd());
        arena.Compact();
        Console.WriteLine(InOrder((Node*)arena.Start).TrimEnd());
    }
}
