// A short-lived tool never frees its tree and drops it, which relaxed pointer safety does not look for.
// finding: none
// check: --pointer-safety=relaxed
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

// A link is stored as two halves so that a node needs only four-byte alignment.
unsafe struct Link
{
    uint low, high;

    public Trie* Target
    {
        readonly get => (Trie*)((ulong)high << 32 | low);
        set => (low, high) = ((uint)value, (uint)((ulong)value >> 32));
    }
}

unsafe struct Trie
{
    public Link Child, Sibling;
    public char Letter;
    public short Words;

    public static Trie* New() => (Trie*)NativeMemory.AllocZeroed((nuint)sizeof(Trie));
}

static unsafe class Program
{
    static Trie* Step(Trie* parent, char letter)
    {
        for (Trie* child = parent->Child.Target; child != null; child = child->Sibling.Target)
            if (child->Letter == letter)
                return child;
        Trie* added = Trie.New();
        added->Letter = letter;
        added->Sibling = parent->Child;
        parent->Child.Target = added;
        return added;
    }

    static void Print(Trie* node, string prefix)
    {
        if (node->Words > 0)
            Console.WriteLine($"{prefix} {node->Words}");
        for (Trie* child = node->Child.Target; child != null; child = child->Sibling.Target)
            Print(child, prefix + child->Letter);
    }

    static void Main()
    {
        Trie* root = Trie.New();
        foreach (string word in "the then there the a an and then the".Split(' '))
        {
            Trie* node = root;
            foreach (char letter in word)
                node = Step(node, letter);
            node->Words++;
        }
        Print(root, "");
        Console.WriteLine(Vitro.Pointers.GetPointerSafety());
    }
}

namespace Vitro
{
    enum PointerSafety { Relaxed, Preferred, Strict }

    static class Pointers
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static PointerSafety GetPointerSafety() => PointerSafety.Relaxed;
    }
}
