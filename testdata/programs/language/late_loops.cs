// Runs long loops one after another in one call, so that the frame goes from quick code to optimized code and back. Variables of
// every kind must survive that, also across collections and handlers.
using System;
using System.Collections.Generic;
using System.Linq;

struct Wide { public string Name; public long A, B, C, D, E; public int[] Numbers; }

static unsafe class Program
{
    const int Turns = 25_000;
    static int* leaked;

    static Wide InTurn(int seed, (string Text, double Share) pair, Wide wide)
    {
        int exposed = seed, counted = 0;
        ref int alias = ref counted;
        byte small = 3;
        var list = new List<string>();
        for (int i = 0; i < Turns; i++)
        {
            (pair.Share, small, alias) = (pair.Share + 0.5, (byte)(small * 7 + i), alias + 2);
            if (i % 5000 == 0) (pair.Text, wide.Name, wide.Numbers) = (pair.Text + i, "wide" + i, [i, seed++]);
        }
        leaked = &exposed;
        GC.Collect();
        for (int i = 0; i < Turns; i++)
        {
            *leaked += exposed & 3;
            exposed += i;
            if (i % 6000 == 0) list = [.. list, pair.Text];
        }
        Span<int> numbers = wide.Numbers;
        for (int i = 0; i < Turns; i++)
            wide.E += numbers[i & 1] + counted++;
        Console.WriteLine($"{seed} {pair} {small} {alias} {exposed} {string.Join('/', list)}");
        return wide;
    }

    static long Nested(Dictionary<string, int> rounds)
    {
        long sum = 0;
        string last = "none";
        foreach (var (name, length) in rounds)
        {
            try
            {
                for (int i = 0; i < Turns; i++) sum += i ^ length;
                last = name + sum;
                foreach (int n in Enumerable.Range(0, length)) sum = sum * 3 + 100 / (20_000 - n);
            }
            catch (DivideByZeroException)
            {
                for (int i = 0; i < Turns; i++) sum -= last.Length;
            }
            finally
            {
                Console.WriteLine(last);
            }
            do sum /= 2; while (Math.Abs(sum) > 1000);
        }
        return sum;
    }

    static T Generic<T>(T first, Func<T, T> next)
    {
        for (int i = 0; i < Turns; i++) first = next(first);
        for (int i = 0; i < Turns; i++) first = next(next(first));
        return first;
    }

    static void Main()
    {
        for (int call = 0; call < 3; call++)
        {
            Wide wide = InTurn(call, ("text", 1), new Wide { E = call });
            Console.WriteLine($"{wide.Name} {wide.E} {wide.Numbers[1]}");
            Console.WriteLine(Nested(new() { ["short"] = 3, ["long"] = 15_000, ["fails"] = 30_000, ["after"] = 5 }));
            Console.WriteLine(Generic("ab", s => s == "ab" ? "cd" : s == "cd" ? "ef" : "ab") + Generic(1L, n => n * 3));
        }
    }
}
