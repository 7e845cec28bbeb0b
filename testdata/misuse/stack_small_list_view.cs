// A small list hands out a span of its inline items, and the span outlives the local list. No pointer is in sight.
// finding: dangling-stack
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[InlineArray(8)]
struct Eight<T>
{
    T first;
}

struct SmallList<T>
{
    Eight<T> items;
    int count;

    public void Add(T item) => items[count++] = item;

    public readonly ReadOnlySpan<T> AsSpan() => MemoryMarshal.CreateReadOnlySpan(ref Unsafe.AsRef(in items[0]), count);
}

static class Program
{
    static int Product(ReadOnlySpan<int> factors)
    {
        int product = 1;
        for (int i = 0; i < factors.Length; i++)
            product *= factors[i]; // <- here
        return product;
    }

    static ReadOnlySpan<int> Factor(int number)
    {
        var factors = new SmallList<int>();
        for (int rest = number, divisor = 2; rest > 1; divisor++)
            for (; rest % divisor == 0; rest /= divisor)
                factors.Add(divisor);
        Console.WriteLine(Product(factors.AsSpan()) == number);
        return factors.AsSpan();
    }

    static void Main()
    {
        ReadOnlySpan<int> factors = Factor(360);
        Console.WriteLine(Product(factors));
    }
}
