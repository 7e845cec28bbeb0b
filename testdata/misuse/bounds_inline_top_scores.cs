// Keeps the best scores in an inline array. Shifting a full table moves its last entry out of the object.
// finding: out-of-bounds
using System;
using System.Runtime.CompilerServices;

[InlineArray(Length)]
struct Scores
{
    public const int Length = 6;
    long first;
}

sealed class Leaderboard
{
    Scores best;

    ref long At(int index) => ref Unsafe.Add(ref best[0], index);

    public ReadOnlySpan<long> Entries
    {
        get
        {
            ReadOnlySpan<long> all = best;
            return all.IndexOf(0) is int count and >= 0 ? all[..count] : all;
        }
    }

    public void Offer(long score)
    {
        int place = Entries.Length;
        if (place == Scores.Length && score <= At(place - 1))
            return;
        for (; place > 0 && At(place - 1) < score; place--)
            At(place) = At(place - 1); // <- here
        At(place) = score;
    }
}

static class Program
{
    static void Main()
    {
        var board = new Leaderboard();
        foreach (long score in new long[] { 310, 120, 550, 480, 90, 205, 15, 400 })
        {
            board.Offer(score);
            Console.WriteLine(string.Join(' ', board.Entries.ToArray()));
        }
    }
}
