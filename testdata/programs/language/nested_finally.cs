// Finally blocks inside finally blocks, far deeper than could each be copied for every way out.
using System;
using System.Linq;
using System.Linq.Expressions;
using System.Text;
using static System.Linq.Expressions.Expression;

static class Program
{
    static readonly StringBuilder trail = new();
    static int thrower;

    public static void Step(int place)
    {
        trail.Append(place).Append(' ');
        if (place == thrower) throw new InvalidOperationException("at " + place);
    }

    static int Ways(int way)
    {
        int sum = 0;
        for (int turn = 0; turn < 3; turn++)
        {
            try
            {
                try
                {
                    Step(0);
                    if (way == 1) continue;
                    if (way == 2) break;
                    if (way == 3) return sum - 1;
                }
                finally
                {
                    try { Step(1); } finally { try { Step(2); } finally { try { Step(3); } finally { try { Step(4); } finally {
                    try { Step(5); } catch (InvalidOperationException) when (turn == 1) { sum += 100; } finally { try { Step(6); } finally {
                    try { for (int i = 0; i < 2; i++) { try { if (i == turn) continue; Step(7); } finally { sum++; } } } finally {
                    try { Step(8); } finally { try { Step(9); } finally { try { Step(10); } finally { sum += turn; } } } } } } } } } }
                }
                sum += 10;
            }
            catch (InvalidOperationException e) when (turn < 2)
            {
                trail.Append('[').Append(e.Message).Append("] ");
            }
        }
        return sum;
    }

    static void Show(string name, Func<int> run)
    {
        string result;
        try { result = run().ToString(); } catch (InvalidOperationException e) { result = e.Message; }
        Console.WriteLine($"{name}: {result}; {trail.Length} {trail.ToString().Aggregate(0u, (hash, c) => hash * 31 + c)}");
        trail.Clear();
    }

    static void Main()
    {
        foreach (int place in new[] { -1, 0, 5, 7, 10 })
        {
            thrower = place;
            for (int way = 0; way < 4; way++) Show($"way {way}, throwing at {place}", () => Ways(way));
        }
        Expression body = Empty();
        for (int place = 60; place >= 0; place--)
            body = place % 7 == 3
                ? TryFault(Block(Call(typeof(Program), nameof(Step), null, Constant(place)), body), Call(typeof(Program), nameof(Step), null, Constant(100 + place)))
                : TryFinally(Call(typeof(Program), nameof(Step), null, Constant(place)), body);
        var deep = Lambda<Func<int>>(Block(body, Constant(1))).Compile();
        foreach (int place in new[] { -1, 30, 60 })
        {
            thrower = place;
            Show($"deep, throwing at {place}", deep);
        }
    }
}
