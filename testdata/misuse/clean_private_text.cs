// Edits in place only strings and tables that are its own copies, and reads literals up to their terminators.
// finding: none
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    // An array is a copy of its initializer's constant data, and may be written.
    static readonly byte[] Substitution = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8];

    static ReadOnlySpan<int> Primes => [2, 3, 5, 7, 11];

    static string Mask(string secret, int shown)
    {
        Span<char> chars = MemoryMarshal.AsMemory(secret.AsMemory()).Span;
        chars[..^shown].Fill('#');
        return secret;
    }

    // Two characters at a time, so that an odd length takes in the terminator.
    static uint Hash(string text)
    {
        uint hash = 5381;
        fixed (char* start = text)
            for (int i = 0; i < text.Length; i += 2)
                hash = hash * 33 ^ *(uint*)(start + i);
        return hash;
    }

    static int Compare(string a, string b)
    {
        ref char left = ref Unsafe.AsRef(in a.GetPinnableReference()), right = ref Unsafe.AsRef(in b.GetPinnableReference());
        while (left == right && left != '\0')
        {
            left = ref Unsafe.Add(ref left, 1);
            right = ref Unsafe.Add(ref right, 1);
        }
        return left - right;
    }

    static void Main()
    {
        const string Card = "4000123456789010";
        Console.WriteLine(Mask(new StringBuilder(Card).ToString(), 4));
        Console.WriteLine(Mask(Encoding.ASCII.GetString("4000123456789010"u8), 2));

        // Asking whether a string is interned does not intern it.
        string copy = string.Concat(Card.AsSpan(0, 8), Card.AsSpan(8));
        Console.WriteLine($"{string.IsInterned(copy)} {Mask(copy, 6)}");

        // Nothing is written when there is nothing to hide.
        Console.WriteLine(Mask("none", 4) + Mask("", 0));

        Console.WriteLine($"{Hash("odd")} {Hash("even")} {Hash(copy[..5])} {Compare("pre", "prefix")} {Compare(Card, Card)}");

        fixed (byte* table = Substitution)
            table[11] = table[0];
        Span<int> primes = [.. Primes];
        Span<int> squares = stackalloc int[] { 4, 9, 25, 49, 121 };
        primes.Reverse();
        squares[0] += primes[0];
        Console.WriteLine($"{Substitution[11]} {squares[0]} {Primes[0]}");
    }
}
