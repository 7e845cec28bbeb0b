// Switches whose usual case changes after they have been optimized, and short loops that end after any number of turns.
using System;
using System.Runtime.CompilerServices;

long sum = 0;
foreach (int usual in new[] { 2, 5, -1, 0, 9 })
{
    for (int i = 0; i < 30_000; i++)
        sum = sum * 3 + Step(i % 10 == 0 ? i / 10 % 9 - 1 : usual, i);
    Console.WriteLine(sum);
}

var numbers = new long[40];
for (int i = 0; i < numbers.Length; i++) numbers[i] = i * 7919;
for (int i = 0; i < 20_000; i++) sum += Fold(numbers, numbers.Length);
for (int count = 0; count <= numbers.Length + 1; count++)
{
    try { sum = sum * 31 + Fold(numbers, count); }
    catch (IndexOutOfRangeException) { Console.WriteLine($"{count} is too many"); }
}
Console.WriteLine(sum);

[MethodImpl(MethodImplOptions.NoInlining)]
static int Step(int code, int x)
{
    switch (code)
    {
        case 0: return x + 1;
        case 1: return x * 3;
        case 2: case 4: return x ^ 0x55;
        case 3: x -= 9; goto case 2;
        case 5: return -x;
        default: return code;
    }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long Fold(long[] numbers, int count)
{
    long hash = 1;
    for (int i = 0; i < count; i++) hash = hash >> 3 ^ hash * numbers[i] + 1;
    return hash;
}
