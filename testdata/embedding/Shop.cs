// What the wrappers in internal/embed/bindgen/shop are made from.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

public enum Tier : byte { Basic, Gold = 200 }

/// <summary>A place on a shelf.</summary>
public struct Slot
{
    /// <summary>Counted from the door.</summary>
    public int Aisle;
    public string label;
    public void Advance() => Aisle++;
}

public record struct Line(string Item, decimal Price);

public static class Sums
{
    public const string Currency = "€ \"net\"";
    public const long Least = -5;
    public const double Undefined = double.NaN;
    public static int Calls;

    /// <summary>Adds <paramref name="a"/> and <paramref name="b"/>.</summary>
    /// <returns>Their sum, as an <see cref="T:System.Int32"/>.</returns>
    public static int Add(int a, int b) => a + b;
    public static double Add(double a, double b) => a + b;
    public static int Add(int a, int b, int type) => a + b + type;
    public static string Greet(string name) => "Hello, " + name;
    public static long SumTo(int last)
    {
        long sum = 0;
        for (int i = 1; i <= last; i++) sum += i;
        return sum;
    }
    public static bool TryHalve(int value, out int half) => (half = value / 2) * 2 == value;
    public static (int Whole, string Last) Split(int value) => (value / 10, $"{value % 10}");
    public static Tier Raise(Tier tier) => Tier.Gold;
    public static int Apply(Func<int, int> function, int value) => function(value);
    public static T Same<T>(T value) => value;
}

public interface IPriced { decimal Total { get; } }

public class Basket : IPriced
{
    readonly List<Line> lines = [];
    public Basket() { }
    public Basket(IEnumerable<Line> first) => lines.AddRange(first);
    public string Owner { get; set; }
    public Line this[int index] => lines[index];
    public virtual decimal Total => lines.Sum(line => line.Price);
    public event Action<string> Added;
    public void Add(Line line)
    {
        lines.Add(line);
        Added?.Invoke(line.Item);
    }
    public async Task<int> CountAsync(CancellationToken token)
    {
        await Task.Delay(1, token);
        return lines.Count;
    }
    public static Basket OnSale() => new Sale();
    public static explicit operator int(Basket basket) => basket.lines.Count;
    public static explicit operator string(Basket basket) => basket.Owner;
}

public sealed class Sale : Basket
{
    public override decimal Total => base.Total / 2;
    public string Object => "a name that Go's side has taken";
}

public interface ITariff
{
    double Of(string item);
}

public interface INamedTariff : ITariff, IDisposable
{
    string Name { get; }
    string Describe(string item, string prefix = "at ");
}

public class FlatTariff : ITariff
{
    public double Of(string item) => 2;
}

public class Shelf<T> : IEnumerable<T>
{
    readonly List<T> items = [];
    public void Put(T item) => items.Add(item);
    public Shelf<Shelf<T>> Stacked() => new() { items = { this } };
    public IEnumerator<T> GetEnumerator() => items.GetEnumerator();
    System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => GetEnumerator();
}

public readonly struct Receipt(int number)
{
    readonly int number = number;
    public int Number => number;
    public byte ReadByte() => (byte)number;
}

public static class Till
{
    public static string Label(string item, string unit = "kg", int count = 1, bool isLoud = false, object tag = null, int[] codes = null) =>
        $"{count} {unit} {item}{(isLoud ? "!" : "")} {tag ?? "untagged"} {codes?.Length ?? -1}";
    public static string Label(Line line, Receipt receipt = default) => $"{line.Item} {receipt.Number}";
    public static int Sum(int first) => first;
    public static int Sum(int theNumberThatComesFirstOfAll, int theNumberThatComesAfterThat, int theLastNumber) =>
        theNumberThatComesFirstOfAll + theNumberThatComesAfterThat + theLastNumber;
    public static int NumberOf(Receipt receipt) => receipt.Number;

    public static double Charge(ITariff tariff) => tariff?.Of("tea") ?? -1;
    public static string Explain(INamedTariff tariff) => $"{tariff.Name} {tariff.Describe("tea")}";
    public static string Least(string[] items, IComparer<string> comparer) => items.Min(comparer);
    public static void Finish(IDisposable what) => what.Dispose();

    public static Shelf<Uri> Links() => new();
    public static Shelf<Line> Stock() => new();
    public static ImmutableArray<int> Reversed(ImmutableArray<int> numbers) => numbers.IsEmpty ? default : [.. numbers.Reverse()];
    public static KeyValuePair<string, int> Next(KeyValuePair<string, int> entry) => new(entry.Key, entry.Value + 1);

    public static void Copy(Stream from, Stream to) => from.CopyTo(to);
    public static Stream Open() => new MemoryStream("opened"u8.ToArray());
    public static void Shout(TextReader from, TextWriter to) => to.Write(from.ReadToEnd().ToUpperInvariant());
    public static TextReader Recite(string text) => new StringReader(text);
    public static IEnumerable<int> From(int first)
    {
        while (true) yield return first++;
    }
    public static async IAsyncEnumerable<int> Doubled(IAsyncEnumerable<int> numbers)
    {
        await foreach (int number in numbers) yield return 2 * number;
    }
}

public class Printer : StringWriter
{
    public string Printed => ToString();
}
