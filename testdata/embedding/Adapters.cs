// What crosses without being copied: streams, sequences and interfaces. Also optional parameters.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

public static class Streams
{
    public static int Disposed;

    public static void Copy(Stream from, Stream to) => from.CopyTo(to);
    public static Task CopyAsync(Stream from, Stream to, CancellationToken token) => from.CopyToAsync(to, token);
    public static Task CopyWithoutToken(Stream from, Stream to) => from.CopyToAsync(to);
    public static bool IsCancelledEarly(Stream s) => s.ReadAsync(new byte[1], 0, 1, new CancellationToken(true)).IsCanceled;
    public static int First(Stream s) => s.ReadByte();
    public static Stream Kept;
    public static int FirstOfKept() => Task.Run(Kept.ReadByte).Result;

    // The answers are asked for before the questions are written.
    public static async Task<string> Converse(Stream s)
    {
        var answers = new byte[20];
        var reads = Enumerable.Range(0, answers.Length).Select(i => s.ReadAsync(answers, i, 1)).ToArray();
        await Task.WhenAll(Enumerable.Range('a', answers.Length).Select(c => s.WriteAsync([(byte)c], 0, 1)));
        await Task.WhenAll(reads);
        return System.Text.Encoding.ASCII.GetString(answers);
    }

    public static string Abilities(Stream s) => $"{s.CanRead} {s.CanWrite} {s.CanSeek}";
    public static void Close(Stream s) { s.Dispose(); s.Dispose(); }
    public static void WriteAndFlush(Stream s) { s.WriteByte(65); s.Flush(); }
    public static int ReadPastArray(Stream s) => s.Read(new byte[4], 2, 3);

    public static string Tail(Stream s)
    {
        s.Seek(-3, SeekOrigin.End);
        return $"{s.Position}/{s.Length} {new StreamReader(s).ReadToEnd()}";
    }

    public static void Number(TextReader from, TextWriter to)
    {
        int n = 0;
        while (from.ReadLine() is { } line) to.Write($"{++n}:{line};");
    }

    public static Stream Open() => new Counted("hello, stream"u8.ToArray());
    public static Stream None() => null;
    public static Stream Silent() => new Stalled();
    public static Stream Pack(Stream to) => new System.IO.Compression.GZipStream(to, System.IO.Compression.CompressionLevel.Fastest);
    public static int Lend(Func<Stream, int> count) => count(Open());

    class Counted(byte[] data) : MemoryStream(data)
    {
        protected override void Dispose(bool disposing) => Disposed++;
    }

    class Stalled : MemoryStream
    {
        public override async Task<int> ReadAsync(byte[] buffer, int offset, int count, CancellationToken token)
        {
            await Task.Delay(-1, token);
            return 0;
        }
    }
}

public static class Sequences
{
    public static int Ended;

    public static async IAsyncEnumerable<int> Count(int from)
    {
        try
        {
            for (;; from++)
            {
                await Task.Yield();
                yield return from;
            }
        }
        finally { Interlocked.Increment(ref Ended); }
    }

    public static async IAsyncEnumerable<int> Stall([EnumeratorCancellation] CancellationToken token = default)
    {
        try
        {
            yield return 1;
            await Task.Delay(-1, token);
        }
        finally { Interlocked.Increment(ref Ended); }
    }

    static readonly TaskCompletionSource gate = new();
    public static void OpenGate() => gate.SetResult();

    public static async IAsyncEnumerable<int> BehindGate(Action onWait, Action onEnd)
    {
        try
        {
            onWait();
            await gate.Task;
            yield return 1;
        }
        finally { onEnd(); }
    }

    public static async Task<int> SumLater(IEnumerable<int> numbers)
    {
        await Task.Yield();
        return numbers.Sum();
    }

    public static bool Peek(IEnumerable<int> numbers) => numbers.GetEnumerator().MoveNext();

    public static IEnumerable<string> Words(bool fails)
    {
        try
        {
            yield return "one";
            yield return "two";
            if (fails) throw new FormatException("no third");
        }
        finally { Ended++; }
    }

    public static List<(int, string)> Pairs() => [(1, "a"), (2, "b")];
    public static IEnumerable<int> None() => null;
    public static string Take(IEnumerable<string> words, int count) => string.Join(",", words.Take(count));
    public static string Untyped(IEnumerable<int> numbers) => string.Join(",", ((IEnumerable)numbers).OfType<object>());
    public static string Twice(IEnumerable<int> numbers) => $"{numbers.Sum()} {numbers.Count()}";

    public static async Task<int> Sum(IAsyncEnumerable<int> numbers)
    {
        int sum = 0;
        await foreach (int n in numbers) sum += n;
        return sum;
    }

    public static async Task<string> GiveUp(IAsyncEnumerable<int> numbers)
    {
        using var soon = new CancellationTokenSource(20);
        try { await foreach (int n in numbers.WithCancellation(soon.Token)) { } }
        catch (OperationCanceledException) { return "cancelled"; }
        return "ended";
    }

    public static int Grow(List<int> numbers) { numbers.Add(4); return numbers.Sum(); }
    public static int ArrayLength(int[] numbers) => numbers.Length;
    public static int ListLength(List<int> numbers) => numbers.Count;
    public static int Distinct(ISet<string> words) => words.Count;
}

public interface IPrices
{
    double Of(string item);
    string Currency => "EUR";
}

public interface IStore : IPrices, IDisposable
{
    string Name { get; set; }
    bool TryStock(string item, out int count);
    Task<int> OrderAsync(string item, CancellationToken token);
    long Weigh(in long grams);
    IPrices Discounted(double by);
}

public interface ILog
{
    void Log<TState>(int level, TState state, Func<TState, string> format);
    IDisposable BeginScope<TState>(TState state) where TState : notnull;
}

public static class Interfaces
{
    public static double Total(IPrices p) => p == null ? -1 : p.Of("tea") + p.Of("cake");
    public static string Currency(IPrices p) => p.Currency;
    static readonly HashSet<IPrices> listed = [];
    public static bool List(IPrices p) => listed.Add(p);
    public static bool Unlist(IPrices p) => listed.Remove(p) && !p.Equals(null) && !p.Equals("other");
    public static string[] Sort(string[] words, IComparer<string> order) => words.Order(order).ToArray();

    public static async Task<string> Visit(IStore store)
    {
        using (store)
        {
            store.Name += "!";
            bool has = store.TryStock("tea", out int count);
            return $"{store.Name} {has} {count} {await store.OrderAsync("tea", default)} {store.Weigh(2)} {store.Discounted(0.5).Of("tea")}";
        }
    }

    public static void Log(ILog log)
    {
        using (log.BeginScope("scope"))
        {
            log.Log(1, 42, n => $"number {n}");
            log.Log(2, ("a", 1.5), pair => $"pair {pair.Item1}");
        }
    }
}

public static class Optional
{
    public static string Greet(string name, string greeting = "Hello") => $"{greeting}, {name}";
    public static string Pick(int a) => "exact";
    public static string Pick(int a, int b = 1) => "default";
    public static string Pick(string a, int b = 1) => "text";
    public static int Count(string first, params int[] more) => more.Length;

    public static string All(
        long big = -5, nint native = -6, DayOfWeek day = DayOfWeek.Friday, int? some = 7, int? none = null, decimal price = -1234567890123.25m,
        double x = 0.5, char c = 'é', string nothing = null, TimeSpan zero = default, in int shared = 8, bool yes = true,
        CancellationToken token = default) =>
        FormattableString.Invariant($"{big} {native} {day} {some} {none == null} {price} {x} {c} {nothing == null} {zero} {shared} {yes}");

    public static string Old([Optional] object missing, [Optional, DateTimeConstant(864000000000)] DateTime day,
        [Optional, DefaultParameterValue(3)] object boxed) => $"{missing == Type.Missing} {day.Day} {boxed}";
}

public static class Plain
{
    public static string Mix(bool a, sbyte b, ushort c, float d, string e, long f, double g, string h, string i, string j, uint k, int l) =>
        FormattableString.Invariant($"{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k} {l}");

    public static float Half(float x) => x / 2;
    public static short Negate(short x) => (short)-x;
}
