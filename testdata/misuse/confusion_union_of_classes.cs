// A union overlays references to two classes, and one operation reads through the wrong member.
// finding: type-confusion
using System;
using System.Runtime.InteropServices;

sealed class Folder
{
    public long Entries;
    public Node[] Children;
}

sealed class Document
{
    public long Size;
    public long Modified;
}

[StructLayout(LayoutKind.Explicit)]
struct Node
{
    [FieldOffset(0)] public Folder Folder;
    [FieldOffset(0)] public Document Document;
    [FieldOffset(8)] public bool IsFolder;

    public static Node Of(long size) => new() { Document = new Document { Size = size, Modified = 1 } };

    public static Node Of(params Node[] children) => new() { Folder = new Folder { Entries = children.Length, Children = children }, IsFolder = true };
}

static class Program
{
    static long TotalSize(Node node)
    {
        if (!node.IsFolder)
            return node.Document.Size;
        long total = 0;
        foreach (Node child in node.Folder.Children)
            total += TotalSize(child);
        return total;
    }

    static long Largest(Node folder)
    {
        long largest = 0;
        foreach (Node child in folder.Folder.Children)
            largest = Math.Max(largest, child.Document.Size); // <- here
        return largest;
    }

    static void Main()
    {
        Node pictures = Node.Of(Node.Of(2048), Node.Of(512));
        Node home = Node.Of(Node.Of(100), pictures);
        Console.WriteLine(TotalSize(home));
        Console.WriteLine(Largest(pictures));
        Console.WriteLine(Largest(home));
    }
}
