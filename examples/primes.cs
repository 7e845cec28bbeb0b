// See it move up the tiers:  vitro run --stats examples/primes.cs
// See its machine code:      vitro asm examples/primes.cs Sieve::Count
Console.WriteLine($"There are {Sieve.Count(50_000_000):N0} primes below fifty million.");

static class Sieve
{
    public static int Count(int limit)
    {
        var isComposite = new bool[limit];
        int count = 0;
        for (int n = 2; n < isComposite.Length; n++)
        {
            if (isComposite[n]) continue;
            count++;
            for (long multiple = (long)n * n; multiple < limit; multiple += n) isComposite[multiple] = true;
        }
        return count;
    }
}
