// Persistent dictionaries, sets and lists, changed one item at a time.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Collections.Immutable;

var random = new Random(4);
var counts = ImmutableDictionary<string, int>.Empty;
var sorted = ImmutableSortedSet<int>.Empty;
var list = ImmutableList<long>.Empty;
string[] keys = Enumerable.Range(0, 20000).Select(i => "key" + i).ToArray();
long sum = 0;
for (int i = 0; i < 200_000; i++)
{
    string key = keys[random.Next(keys.Length)];
    counts = counts.SetItem(key, counts.GetValueOrDefault(key) + 1);
    sorted = i % 3 == 0 ? sorted.Remove(random.Next(50000)) : sorted.Add(random.Next(50000));
    list = list.Count < 10000 ? list.Add(i) : list.SetItem(random.Next(list.Count), i);
    if (i % 5000 == 0) sum += counts.Values.Max() + sorted.Sum(n => (long)n) + list.Sum();
}
Console.WriteLine($"{sum} {counts.Count} {sorted.Count}");
