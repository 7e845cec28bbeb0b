// Unsigned 64-bit division by constants of each kind, at the dividends where a short inverse would first go wrong.
using System;
using System.Runtime.CompilerServices;

Check(3, n => n / 3);
Check(7, n => n / 7);
Check(10, n => n / 10);
Check(14, n => n / 14);
Check(100, n => n / 100);
Check(641, n => n / 641);
Check(1_000_000_000, n => n / 1_000_000_000);
Check(1_000_000_007, n => n / 1_000_000_007);
Check(7UL << 60, n => n / (7UL << 60));
Check(long.MaxValue, n => n / long.MaxValue);
Check(long.MaxValue - 1, n => n / (long.MaxValue - 1));

[MethodImpl(MethodImplOptions.NoInlining)]
static void Check(ulong divisor, Func<ulong, ulong> divide)
{
    int wrong = 0;
    for (int bits = 0; bits < 64; bits++)
    {
        ulong top = ulong.MaxValue >> bits, multiple = top - top % divisor;
        foreach (ulong n in new[] { top, multiple, multiple - 1, multiple + 1, multiple - divisor })
            if (divide(n) != n / divisor) wrong++;
    }
    Console.WriteLine($"{divisor}: {divide(ulong.MaxValue)}, {wrong} wrong");
}
