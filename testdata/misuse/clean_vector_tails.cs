// Four lawful ends for a vector loop: an overlapping load, a scalar tail, a copy, and padding whose lanes are dropped.
// finding: none
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

[SkipLocalsInit]
static unsafe class Program
{
    const int Lanes = 4;

    static int MaxByOverlap(int[] values)
    {
        ref int first = ref MemoryMarshal.GetArrayDataReference(values);
        Vector128<int> best = Vector128.LoadUnsafe(ref first, (nuint)(values.Length - Lanes));
        for (int i = 0; i + Lanes <= values.Length; i += Lanes)
            best = Vector128.Max(best, Vector128.LoadUnsafe(ref first, (nuint)i));
        return Math.Max(Math.Max(best[0], best[1]), Math.Max(best[2], best[3]));
    }

    static int SumWithScalarTail(int[] values)
    {
        Vector128<int> sums = default;
        foreach (Vector128<int> block in MemoryMarshal.Cast<int, Vector128<int>>(values))
            sums += block;
        int sum = Vector128.Sum(sums);
        foreach (int value in values.AsSpan(values.Length & -Lanes))
            sum += value;
        return sum;
    }

    static void ScaleThroughCopy(int[] values, int factor)
    {
        int* lanes = stackalloc int[Lanes];

        // The short part comes first, while the lanes that it leaves have never been written.
        for (int i = values.Length - 1 & -Lanes; i >= 0; i -= Lanes)
        {
            Span<int> part = values.AsSpan(i, Math.Min(Lanes, values.Length - i));
            part.CopyTo(new Span<int>(lanes, Lanes));
            (Vector128.Load(lanes) * factor + Vector128<int>.One).Store(lanes);
            new Span<int>(lanes, part.Length).CopyTo(part);
        }
    }

    static int SquaresWithPadding(int[] values)
    {
        int padded = values.Length + Lanes - 1 & -Lanes;
        var block = (int*)NativeMemory.AlignedAlloc((nuint)padded * sizeof(int), 16);
        values.CopyTo(new Span<int>(block, padded));
        Vector128<int> sums = default;
        for (int i = 0; i < padded; i += Lanes)
        {
            Vector128<int> lanes = Vector128.LoadAligned(block + i);
            Vector128<int> wanted = Vector128.LessThan(Vector128<int>.Indices, Vector128.Create(values.Length - i));
            sums += lanes * lanes & wanted;
            sums += Vector128.ConditionalSelect(wanted, lanes, Vector128<int>.Zero);
        }
        NativeMemory.AlignedFree(block);
        return Vector128.Sum(sums);
    }

    static void Main()
    {
        for (int length = 4; length <= 11; length++)
        {
            int[] values = Enumerable.Range(1, length).Select(i => i * 29 % 31).ToArray();
            ScaleThroughCopy(values, 3);
            Console.WriteLine($"{MaxByOverlap(values)} {SumWithScalarTail(values)} {SquaresWithPadding(values)}");
        }
    }
}
