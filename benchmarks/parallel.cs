// Parallel loops and queries, a concurrent dictionary and a contended lock.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;

long escapes = 0, guarded = 0;
Parallel.For(0, 800, row =>
{
    int total = 0;
    for (int column = 0; column < 800; column++)
    {
        double x = 0, y = 0;
        for (int n = 0; n < 200 && x * x + y * y < 4; n++, total++) (x, y) = (x * x - y * y + column / 400.0 - 1.5, 2 * x * y + row / 400.0 - 1);
    }
    Interlocked.Add(ref escapes, total);
});
var counts = new ConcurrentDictionary<int, int>();
object gate = new();
Parallel.For(0, 3_000_000, i =>
{
    counts.AddOrUpdate(i % 50021, 1, (_, n) => n + 1);
    if (i % 4 == 0) lock (gate) guarded += i;
});
int groups = Enumerable.Range(0, 1_500_000).AsParallel().Select(i => (i * 7L % 10007).ToString()).GroupBy(s => s).Count();
Console.WriteLine($"{escapes} {guarded} {counts.Values.Sum()} {groups}");
