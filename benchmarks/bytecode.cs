// An interpreter's switch, a sieve, and edit distances in a two-dimensional array.
using System;
using System.Collections.Generic;
using System.Linq;

int[] program =
[
    0, 2, 1, 0,                                     //  0  n = 2
    0, 2, 1, 1,                                     //  4  d = 2
    2, 0, 2, 1, 5, 7, 36,                           //  8  if n % d == 0 goto 36
    2, 1, 0, 1, 3, 1, 1,                            // 15  d++
    2, 1, 2, 0, 4, 8, 8,                            // 22  if d < n goto 8
    2, 2, 0, 1, 3, 1, 2,                            // 29  primes++
    2, 0, 0, 1, 3, 1, 0, 2, 0, 0, 9000, 4, 8, 4, 9, // 36  if ++n < 9000 goto 4
];
Console.WriteLine($"{Run(program)} {Enumerable.Range(0, 10).Sum(i => Sieve(4_000_000 + i))} {Enumerable.Range(0, 12).Sum(Distance)}");

static long Run(int[] code)
{
    var stack = new Stack<long>();
    long[] variables = new long[3];
    for (int pc = 0; ;)
        switch (code[pc++])
        {
            case 0: stack.Push(code[pc++]); break;
            case 1: variables[code[pc++]] = stack.Pop(); break;
            case 2: stack.Push(variables[code[pc++]]); break;
            case 3: stack.Push(stack.Pop() + stack.Pop()); break;
            case 4: stack.Push(stack.Pop() > stack.Pop() ? 1 : 0); break;
            case 5: long divisor = stack.Pop(); stack.Push(stack.Pop() % divisor); break;
            case 7: pc = stack.Pop() == 0 ? code[pc] : pc + 1; break;
            case 8: pc = stack.Pop() != 0 ? code[pc] : pc + 1; break;
            default: return variables[2];
        }
}

static int Sieve(int limit)
{
    bool[] isComposite = new bool[limit];
    int count = 0;
    for (int i = 2; i < limit; i++)
    {
        if (isComposite[i]) continue;
        count++;
        for (long j = (long)i * i; j < limit; j += i) isComposite[j] = true;
    }
    return count;
}

static int Distance(int seed)
{
    var random = new Random(seed);
    string a = new(random.GetItems<char>("acgt", 1500)), b = new(random.GetItems<char>("acgt", 1500));
    int[,] cost = new int[a.Length + 1, b.Length + 1];
    for (int i = 0; i <= a.Length; i++)
        for (int j = 0; j <= b.Length; j++)
            cost[i, j] = i == 0 || j == 0 ? i + j : Math.Min(Math.Min(cost[i - 1, j], cost[i, j - 1]) + 1, cost[i - 1, j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
    return cost[a.Length, b.Length];
}
