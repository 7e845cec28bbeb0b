// Shortest paths with a priority queue, and a search over tuples in a set.
using System;
using System.Collections.Generic;
using System.Linq;

var random = new Random(5);
const int Nodes = 100_000;
IReadOnlyList<(int To, int Cost)>[] edges = Enumerable.Range(0, Nodes)
    .Select(_ => (IReadOnlyList<(int, int)>)Enumerable.Range(0, 6).Select(_ => (random.Next(Nodes), random.Next(1, 100))).ToList()).ToArray();
long sum = 0;
for (int start = 0; start < 10; start++) sum += Distances(start).Where(d => d < int.MaxValue).Sum(d => (long)d);
for (int size = 300; size < 308; size++) sum += Flood(size);
Console.WriteLine(sum);

int[] Distances(int start)
{
    int[] best = Enumerable.Repeat(int.MaxValue, Nodes).ToArray();
    var queue = new PriorityQueue<int, int>([(start, best[start] = 0)]);
    while (queue.TryDequeue(out int node, out int distance))
        if (distance == best[node])
            foreach (var (to, cost) in edges[node])
                if (distance + cost < best[to]) queue.Enqueue(to, best[to] = distance + cost);
    return best;
}

static int Flood(int size)
{
    HashSet<(int, int)> seen = [(0, 0)];
    var queue = new Queue<(int X, int Y)>(seen);
    while (queue.TryDequeue(out var at))
        foreach (var (dx, dy) in new[] { (1, 0), (0, 1), (-1, 0), (0, -1) })
            if ((at.X + dx, at.Y + dy) is (>= 0, >= 0) next && next.Item1 < size && next.Item2 < size && next.Item1 * next.Item2 % 11 != 5 && seen.Add(next)) queue.Enqueue(next);
    return seen.Count;
}
