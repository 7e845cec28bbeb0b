// binary_trees with sixteen times the live heap. It reports its longest pause on standard error.
// args: 20 1
using System;

sealed class Tree
{
    readonly Tree left, right;
    readonly int item;

    Tree(Tree left, int item, Tree right)
    {
        this.left = left;
        this.item = item;
        this.right = right;
    }

    public static Tree Build(int item, int depth) =>
        depth == 0 ? new Tree(null, item, null) : new Tree(Build(2 * item, depth - 1), item, Build(2 * item + 1, depth - 1));

    public Tree Mirror() => new Tree(right?.Mirror(), item + 1, left?.Mirror());

    public int Fold() => left == null ? item : item + 3 * left.Fold() - right.Fold();
}

static class Program
{
    static double longest;

    static void WatchPauses()
    {
        for (; ; System.Threading.Thread.Sleep(2))
            foreach (TimeSpan pause in GC.GetGCMemoryInfo().PauseDurations)
                longest = Math.Max(longest, pause.TotalMilliseconds);
    }

    static void Main(string[] args)
    {
        int deepest = int.Parse(args[0]), scale = int.Parse(args[1]);
        new System.Threading.Thread(WatchPauses) { IsBackground = true }.Start();
        Tree lasting = Tree.Build(1, deepest);
        for (int depth = 4; depth <= deepest - 2; depth += 2)
        {
            int trees = scale << deepest - depth, checksum = 0;
            for (int i = 0; i < trees; i++)
                checksum = checksum * 31 + Tree.Build(i, depth).Mirror().Fold();
            Console.WriteLine(trees + " trees of depth " + depth + ": " + checksum.ToString("x8"));
        }
        Console.WriteLine("lasting tree: " + lasting.Fold().ToString("x8"));
        Console.Error.WriteLine($"longest pause {longest:F0} ms");
    }
}
