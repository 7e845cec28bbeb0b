// Values overlay references with references and numbers with numbers, and are cast unchecked to what they are.
// finding: none
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Pair(Variant head, Variant tail)
{
    public Variant Head = head, Tail = tail;
}

[StructLayout(LayoutKind.Explicit)]
struct Variant
{
    [FieldOffset(0)] public object Reference;
    [FieldOffset(0)] public string Text;
    [FieldOffset(0)] public Pair Pair;
    [FieldOffset(8)] public double Real;
    [FieldOffset(8)] public long Bits;

    public override readonly string ToString() => Reference switch
    {
        null => $"{Real}/{Bits >> 52}",
        string => Text.ToUpperInvariant(),
        _ => $"({Pair.Head} . {Pair.Tail})",
    };
}

[InlineArray(3)]
struct Arguments
{
    object first;
}

struct Registers
{
    public object A, B, C;
}

static unsafe class Program
{
    static T Twice<T>(T value)
    {
        if (typeof(T) == typeof(int))
            return Unsafe.BitCast<int, T>(2 * Unsafe.As<T, int>(ref value));
        string text = Unsafe.As<T, string>(ref value) + value;
        return Unsafe.As<string, T>(ref text);
    }

    // The collector sees a local that holds references, even when it is written through a pointer.
    static void Rename(Variant* local) => local->Text = new string('r', 3);

    static void Main()
    {
        var list = new Variant { Pair = new Pair(new Variant { Real = 1.5 }, new Variant { Text = "tail" }) };
        Variant scratch = list;
        Rename(&scratch);
        GC.Collect();
        Console.WriteLine($"{list} {scratch} {Twice(21)} {Twice("ab")}");

        var registers = new Registers { A = "a", B = 2 };
        Span<object> slots = MemoryMarshal.CreateSpan(ref registers.A, 3);
        slots.Reverse();
        Interlocked.CompareExchange(ref Unsafe.As<object, string>(ref slots[0]), "c", null);
        Arguments arguments = Unsafe.As<Registers, Arguments>(ref registers);
        GC.Collect();
        Console.WriteLine(string.Format("{0} {1} {2}", (ReadOnlySpan<object>)arguments));

        // Zero bytes are null references.
        Variant[] frame = [list, scratch, list];
        Unsafe.InitBlockUnaligned(ref Unsafe.As<Variant, byte>(ref frame[1]), 0, 2 * (uint)Unsafe.SizeOf<Variant>());
        Console.WriteLine(string.Join(' ', frame));

        int[] numbers = [-1, 2];
        Console.WriteLine(((uint[])(object)numbers)[0]);
        Console.WriteLine(Unsafe.As<int[], ImmutableArray<int>>(ref numbers).Length);
        object names = new List<string> { "x", "y" };
        Console.WriteLine(Unsafe.As<IReadOnlyList<object>>(names)[1] + Unsafe.As<List<string>>(names)[0]);
    }
}
