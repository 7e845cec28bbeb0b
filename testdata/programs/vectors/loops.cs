// Loops that the optimizer vectorizes, where a vector could show: overlap, faults in the middle, the order of floats, elements that
// belong to another thread, and collections meanwhile.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    [MethodImpl(Apart)]
    static void AddOne(Span<int> from, Span<int> to) { for (int i = 0; i < to.Length; i++) to[i] = from[i] + 1; }

    [MethodImpl(Apart)]
    static void AddOneDown(Span<byte> from, Span<byte> to) { for (int i = to.Length - 1; i >= 0; i--) to[i] = (byte)(from[i] + 1); }

    [MethodImpl(Apart)]
    static void Both(int[] a, int[] b, int n) { for (int i = 0; i < n; i++) { a[i] = i; b[i] = -i; } }

    [MethodImpl(Apart)]
    static void Divide(int[] a, int[] by) { for (int i = 0; i < a.Length; i++) a[i] = checked(a[i] * 2) / by[i]; }

    [MethodImpl(Apart)]
    static void AddOwn(int[] a, int k) { for (int i = 0; i < a.Length; i++) a[i] += a[k]; }

    [MethodImpl(Apart)]
    static void SumInto(int[] a, ref int sum) { for (int i = 0; i < a.Length; i++) sum += a[i]; }

    [MethodImpl(Apart)]
    static void Mark(byte[] owners, byte owner, byte[] small, int[] large, int round)
    {
        for (int i = 0; i < owners.Length; i++)
            if (owners[i] == owner)
                (small[i], large[i]) = ((byte)(small[i] + 1), large[i] + round);
    }

    [MethodImpl(Apart)]
    static (float, int) Greatest(float[] a)
    {
        (float best, int at) = (-1, -1);
        for (int i = 0; i < a.Length; i++)
            if (a[i] > best)
                (best, at) = (a[i], i);
        return (best, at);
    }

    [MethodImpl(Apart)]
    static long Differences(List<short> list)
    {
        long sum = 0;
        short before = 0;
        foreach (short n in list)
            (sum, before) = (sum + Math.Abs(n - before), n);
        return sum;
    }

    // Only the span's own pointer keeps its array alive.
    [MethodImpl(Apart)]
    static long SumFresh(int n)
    {
        Span<int> s = Enumerable.Range(0, n).ToArray().AsSpan(1);
        long sum = 0;
        for (int i = s.Length - 1; i >= 0; i--)
            sum += s[i];
        return sum;
    }

    static int[] Numbers(int n) => Enumerable.Range(1, n).ToArray();
    static long Digest(IEnumerable<int> all) => all.Aggregate(0L, (hash, n) => hash * 1000003 + n);

    static string Outcome(Action run, params int[][] arrays)
    {
        string outcome = "ok";
        try { run(); }
        catch (SystemException e) { outcome = e.GetType().Name; }
        return $"{outcome} {Digest(arrays.SelectMany(a => a))}";
    }

    static void Overlap()
    {
        long up = 0, down = 0;
        for (int distance = -34; distance <= 34; distance++)
            foreach (int n in new[] { 9, 33, 70 })
            {
                int[] words = Numbers(140);
                AddOne(words.AsSpan(35), words.AsSpan(35 + distance, n));
                up = up * 31 + Digest(words);
                byte[] bytes = Array.ConvertAll(Numbers(140), n => (byte)(3 * n));
                AddOneDown(bytes.AsSpan(35), bytes.AsSpan(35 + distance, n));
                down = down * 31 + Digest(bytes.Select(b => (int)b));
            }
        Console.WriteLine($"overlap {up} {down}");
        int[] a = Numbers(50);
        Console.WriteLine(Outcome(() => AddOwn(a, 20), a));
        Console.WriteLine(Outcome(() => SumInto(a, ref a[20]), a));
        Console.WriteLine(Outcome(() => Both(a, a, 50), a));
    }

    static void Faults()
    {
        int[] a = Numbers(100), b = Numbers(43);
        Console.WriteLine(Outcome(() => Both(a, b, 100), a, b));
        a = Numbers(100);
        Console.WriteLine(Outcome(() => Both(a, null, 100), a));
        foreach ((int dividend, int divisor) in new[] { (5, 0), (int.MaxValue, 1), (int.MinValue / 2, -1) })
        {
            (a, b) = (Array.ConvertAll(Numbers(100), n => n * n * n), Numbers(100));
            (a[45], b[45]) = (dividend, divisor);
            Console.WriteLine(Outcome(() => Divide(a, b), a));
        }
    }

    static void Threads()
    {
        byte[] owners = Array.ConvertAll(Numbers(200), n => (byte)(n % 2)), small = new byte[200];
        int[] large = new int[200];
        long total = 0;
        var other = new Thread(() =>
        {
            for (int round = 0; round < 1000; round++)
                Mark(owners, 1, small, large, round);
            for (int round = 0; round < 10; round++)
                total += SumFresh(50_000);
        });
        other.Start();
        for (int round = 0; round < 1000; round++)
            Mark(owners, 0, small, large, round);
        for (int round = 0; round < 5; round++)
            GC.Collect();
        other.Join();
        Console.WriteLine($"{string.Join(' ', small.Distinct())}, {string.Join(' ', large.Distinct())}, {total}");
    }

    static void Main()
    {
        Overlap();
        Faults();
        float[] zeros = Enumerable.Repeat(float.NaN, 60).ToArray();
        (zeros[13], zeros[18], zeros[41]) = (-0f, 0f, 0f);
        Console.WriteLine(Greatest(zeros));
        Console.WriteLine(Differences(Numbers(77).Select(n => (short)(n * 7919)).ToList()));
        Threads();
    }
}
