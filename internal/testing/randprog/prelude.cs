using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using NumberList = System.Collections.Generic.List<int>;
using Numbers = System.Collections.Generic.IEnumerable<int>;
using NumberSpan = System.Span<int>;

interface IStep { int Step(int n); }
struct Pair : IStep { public int X; public byte B; public long L; public int Step(int n) => X += n + B; }
class Cell : IStep { public int X; public short H; public Pair P; public Cell Next; public virtual int Step(int n) => X ^= n; }
sealed class Other : Cell { public override int Step(int n) => n / (X & 7); }
static class Tame<T> { public static T[] Elements; }
class Box<A, B> { public A[] First; public B[] Second; public int Count, Total; }

static partial class Program
{
    static long trace;
    static int global;
    static Pair shared;
    static Cell kept;
    static readonly string[] words = "/a/abc/abd/abcde/xbcde/abcdefghijklmnop/abcdefghijklmnoq".Split('/');
    static bool isWarming;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Note(long n) => trace = trace * 1000003 + n;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Show(Pair p) => Note(p.X + 3 * p.B + 5 * p.L);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Bump(ref int n) => n += ++global;
    static int Clamp(int n, int most) => n < 0 ? 0 : n > most ? most : n;
    static bool TryHalve(int n, out int half) { if ((n & 1) != 0) { half = 0; return false; } half = n / 2; return true; }
    static int Guarded(int n, ref int count) { try { return 100 / (n & 15); } finally { count++; } }
    static int Apply(Func<int, int> f, int n) => f(n);
    static int Negate(int n) => -n;
    static void Swap<T>(ref T a, ref T b) => (a, b) = (b, a);
    static string Word(int n) => words[n & 7];
    static int Fold(int depth, int n) => depth == 0 ? n : Fold(depth - 1, n + 1) * 3 + Fold(depth - 1, ++global);

    // These are given new objects, and let them, or what they hold, outlive the call or not.
    [MethodImpl(MethodImplOptions.NoInlining)] static int Peek(Cell c, int n) => c.X + n + (c.Next?.X ?? 0);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Poke(Cell c, int n) => (c.Next = new Cell { X = n }).X + c.H++;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Keep(Cell c, int n) => (n & 1) == 0 ? Peek(kept ?? c, n) : (kept = c).X;
    [MethodImpl(MethodImplOptions.NoInlining)] static int KeepNext(Cell c, int n) => Keep(c.Next ?? new Cell(), n);
    [MethodImpl(MethodImplOptions.NoInlining)] static int KeepField(Cell c, int n) => Field(c) += n;
    [MethodImpl(MethodImplOptions.NoInlining)] static ref int Field(Cell c) => ref c.X;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Walk(Cell c, int n) => (n & 3) == 0 ? c.X : Walk(c.Next ?? c, n - 1) + 1;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Dispatch(Cell c, int n) => c.Step(n);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Hash(Cell c, int n) { lock (c) return c.GetHashCode() == c.GetHashCode() ? n : 0; }
    [MethodImpl(MethodImplOptions.NoInlining)] static Cell Pass(Cell c) => c;
    [MethodImpl(MethodImplOptions.NoInlining)] static Cell Second(Cell c, Cell other) => c.X > 2 ? other : c.Next ?? other;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Link(Cell c, Cell next) => c.Next = next;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Call(Func<int, int> f, int n) => f(n) + f(1);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Open(object box) => box is int n ? n : ((IStep)box).Step(2);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Total(int[] all) { int sum = 0; foreach (int n in all) sum += n; return sum; }

    // The programs that loop over arrays make them here, so that all can be shown after an exception.
    static readonly System.Collections.Generic.List<Array> made = [];
    static readonly int[] sizes = [0, 1, 7, 8, 9, 16, 17, 31, 32, 33, 34, 47, 64, 65, 66, 97, 129, 130, 161, 200];
    static readonly double[] oddities = [0, -0.0, double.NaN, double.PositiveInfinity, -3e9, 3e9, 0.5, 2.5];

    static int Size(int a, int b, int salt) => sizes[(uint)(a * 7 + b * 3 + salt) % sizes.Length];
    static long Widen<T>(T n) where T : INumber<T> => long.CreateTruncating(n);
    static Span<byte> Bytes<T>(T[] array) where T : struct =>
        array is float[] or double[] ? Make<byte>(99, 1) : MemoryMarshal.AsBytes(array.AsSpan());

    // The elements are any bits, small numbers, or the least and greatest.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T[] Make<T>(int length, int seed) where T : INumber<T>
    {
        if (isWarming)
            return (Tame<T>.Elements ??= Fill<T>(1000, 2)).AsSpan(0, length).ToArray();
        T[] array = Fill<T>(length, seed);
        made.Add(array);
        return array;
    }

    static T[] Fill<T>(int length, int seed) where T : INumber<T>
    {
        var array = new T[length];
        ulong state = (ulong)(seed * 977 + length + made.Count);
        int kind = (int)(state % 4), width = 8 * Unsafe.SizeOf<T>();
        for (int i = 0; i < length; i++)
        {
            state = state * 6364136223846793005 + 1442695040888963407;
            long bits = (long)(state ^ state >> 32), few = (long)(state >> 58);
            if (typeof(T) == typeof(float) || typeof(T) == typeof(double))
                array[i] = T.CreateTruncating(kind == 0 ? oddities[few % 8] : kind == 1 ? oddities[few % 2] : (short)bits / 8.0);
            else
                array[i] = T.CreateTruncating(kind < 2 ? bits : kind == 2 ? few * 4 - 9 : (few % 2 << width - 1) + few % 5 - 2);
        }
        return array;
    }

    static T[,] MakeGrid<T>(int length, int seed) where T : INumber<T>
    {
        var grid = new T[2, length];
        Buffer.BlockCopy(Make<T>(2 * length, seed), 0, grid, 0, Buffer.ByteLength(grid));
        made.Add(grid);
        return grid;
    }

    // All NaNs count as one, since their bits are not defined.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Digest(Array array)
    {
        if (isWarming)
            return 0;
        var bytes = MemoryMarshal.CreateSpan(ref MemoryMarshal.GetArrayDataReference(array), Buffer.ByteLength(array));
        if (array is float[] or float[,])
            foreach (ref float number in MemoryMarshal.Cast<byte, float>(bytes))
                number = float.IsNaN(number) ? -1 : number;
        if (array is double[] or double[,])
            foreach (ref double number in MemoryMarshal.Cast<byte, double>(bytes))
                number = double.IsNaN(number) ? -1 : number;
        long hash = 0;
        foreach (byte part in bytes)
            hash = (hash ^ part) * 1099511628211;
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ShowMade()
    {
        made.ForEach(array => Note(Digest(array)));
        made.Clear();
    }

    static unsafe void Run(delegate*<int, int, long> program, int a, int b)
    {
        try { Note(program(a, b)); }
        catch (Exception e) { Note(e.GetType().Name.Length); }
        Note(global + shared.X + (kept?.X ?? 0) + (kept?.Next?.X ?? 0));
    }

    // Runs each program on tame input, until it is optimized with a profile that the rest defies.
    static unsafe void Warm(delegate*<int, int, long>[] all)
    {
        isWarming = true;
        foreach (delegate*<int, int, long> program in all)
            for (int call = 0; call < 410; call++)
                Run(program, 1 + call % 2, 3);
        isWarming = false;

        // The optimizer has caught up once it compiles no more.
        for (long compiled = 0; compiled != System.Runtime.JitInfo.GetCompiledMethodCount(); System.Threading.Thread.Sleep(100))
            compiled = System.Runtime.JitInfo.GetCompiledMethodCount();
    }

    // The arguments are "warm", or the indices of the programs to run. Without any, all run.
    static unsafe void Main(string[] args)
    {
        int[] inputs = [0, 1, 2, 5, 7, -1, 12, 255, int.MaxValue, int.MinValue];
        delegate*<int, int, long>[] all = All();
        if (args is ["warm"])
        {
            Warm(all);
            args = [];
        }
        var text = new System.Text.StringBuilder();
        for (int i = 0; i < (args.Length > 0 ? args.Length : all.Length); i++)
        {
            (trace, global, shared, kept) = (0, 0, default, null);
            made.Clear();
            for (int n = 0; n < 2 * inputs.Length; n++)
                Run(all[args.Length > 0 ? int.Parse(args[i]) : i], inputs[n % inputs.Length], inputs[n * n / 3 % inputs.Length]);
            text.Append(trace).Append('\n');
        }
        Console.Write(text);
    }
}
