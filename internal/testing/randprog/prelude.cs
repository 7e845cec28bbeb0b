using System;
using System.Runtime.CompilerServices;
using NumberList = System.Collections.Generic.List<int>;
using Numbers = System.Collections.Generic.IEnumerable<int>;
using NumberSpan = System.Span<int>;

interface IStep { int Step(int n); }
struct Pair : IStep { public int X; public byte B; public long L; public int Step(int n) => X += n + B; }
class Cell : IStep { public int X; public short H; public Pair P; public virtual int Step(int n) => X ^= n; }
sealed class Other : Cell { public override int Step(int n) => n / (X & 7); }

static partial class Program
{
    static long trace;
    static int global;
    static Pair shared;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Note(long n) => trace = trace * 1000003 + n;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Show(Pair p) => Note(p.X + 3 * p.B + 5 * p.L);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Bump(ref int n) => n += ++global;
    static int Clamp(int n, int most) => n < 0 ? 0 : n > most ? most : n;
    static bool TryHalve(int n, out int half) { if ((n & 1) != 0) { half = 0; return false; } half = n / 2; return true; }
    static int Guarded(int n, ref int count) { try { return 100 / (n & 15); } finally { count++; } }
    static int Apply(Func<int, int> f, int n) => f(n);
    static int Negate(int n) => -n;
    static void Swap<T>(ref T a, ref T b) => (a, b) = (b, a);

    static unsafe void Run(delegate*<int, int, long> program, int a, int b)
    {
        try { Note(program(a, b)); }
        catch (Exception e) { Note(e.GetType().Name.Length); }
        Note(global + shared.X);
    }

    // With an argument each program first runs on tame input, until it is optimized with a profile that the rest defies.
    static unsafe void Main(string[] args)
    {
        int[] inputs = [0, 1, 2, 5, 7, -1, 12, 255, int.MaxValue, int.MinValue];
        delegate*<int, int, long>[] all = All();
        for (int i = 0; i < all.Length && args.Length > 0; i++)
            for (int call = 0; call < 410; call++)
                Run(all[i], 1 + call % 2, 3);
        System.Threading.Thread.Sleep(3 * all.Length * args.Length); // for the optimizer to catch up
        var text = new System.Text.StringBuilder();
        for (int i = 0; i < all.Length; i++)
        {
            (trace, global, shared) = (0, 0, default);
            for (int n = 0; n < 2 * inputs.Length; n++)
                Run(all[i], inputs[n % inputs.Length], inputs[n * n / 3 % inputs.Length]);
            text.Append(trace).Append('\n');
        }
        Console.Write(text);
    }
}
