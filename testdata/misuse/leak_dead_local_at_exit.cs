// Exits from a nested call. One block is still needed by a waiting frame; the other's local is never read again.
// finding: leak
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    const int Size = 32;

    static void Sieve(bool* composite)
    {
        for (int i = 2; i < Size; i++)
            for (int multiple = 2 * i; multiple < Size; multiple += i)
                composite[multiple] = true;
    }

    static int Gather(bool* composite, int* primes)
    {
        int count = 0;
        for (int i = 2; i < Size; i++)
            if (!composite[i])
                primes[count++] = i;
        return count;
    }

    static void Print(int prime)
    {
        Console.WriteLine(prime);
        if (prime > 10)
            Environment.Exit(0);
    }

    static void Main()
    {
        var primes = (int*)NativeMemory.Alloc(Size, sizeof(int));
        var composite = (bool*)NativeMemory.AllocZeroed(Size); // <- here
        Sieve(composite);
        int count = Gather(composite, primes);
        for (int i = 0; i < count; i++)
            Print(primes[i]);
        NativeMemory.Free(primes);
    }
}
