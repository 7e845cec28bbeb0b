using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Guest;

public enum Colour : short { Red = -1, Green }
public struct Point { public int X; public double y; public string Name { get; set; } }
public record Person(string Name, int Age) { public List<string> Tags { get; set; } }
public class Node { public int Value; public Node Next; }
public class Tally : List<string>, IEnumerable<KeyValuePair<string, int>>
{
    IEnumerator<KeyValuePair<string, int>> IEnumerable<KeyValuePair<string, int>>.GetEnumerator() { yield return new("one", 1); }
}
public struct Counter
{
    int count;
    public int Next() => ++count;
}

public class Animal(string name)
{
    public static string Kingdom = "animals";
    public int Legs = 4;
    public string Name { get; set; } = name;
    public virtual string Speak() => "...";
    public string Feed(int grams) => "int";
    public string Feed(string food) => "string";
    public string Feed(object thing) => "object";
    public string Feed(Animal prey) => "animal";
    public string Feed(Dog prey) => "dog";
}

public class Dog() : Animal("Rex"), IComparable
{
    public override string Speak() => "woof";
    int IComparable.CompareTo(object other) => 7;
}

public static class Values
{
    public static T Same<T>(T value) => value;
    public static string Show<T>(T value) => string.Create(CultureInfo.InvariantCulture, $"{value}");
    public static string Round(DateTime time) => time.ToString("O");
    public static string TypeOf(object value) => value?.GetType().Name ?? "null";
    public static object Boxed(int which) => new object[] { null, 1, "two", 3.5m, new[] { 4L }, new Dictionary<string, object> { ["five"] = new List<bool> { true } }, Colour.Red }[which];
    public static void Reverse(Span<byte> bytes) => bytes.Reverse();
    public static int Count(ReadOnlySpan<char> text) => text.Length;
    public static void Swap(ref string a, ref string b, out int length) => (a, b, length) = (b, a, a.Length + b.Length);
    public static int Length(System.Collections.Immutable.ImmutableList<int> list) => list.Count;
    public static IEnumerable<int> Squares(int count) => Enumerable.Range(0, count).Select(i => i * i);
    public static IEnumerable<long> Endless()
    {
        for (long i = 0; ; i++) yield return i;
    }
    public static Node Ring()
    {
        var node = new Node();
        return node.Next = node;
    }
    public static int Twice(Func<int, int> function, int value) => function(function(value));
    public static Func<int, int> Adder(int amount) => value => value + amount;
    public static string Caught(Action action)
    {
        try { action(); return "nothing"; }
        catch (Exception e) { return $"{e.GetType().Name}: {e.Message}"; }
    }
    public static async Task<string> Later(Func<int, CancellationToken, Task<string>> function)
    {
        await Task.Yield();
        return await function(3, default);
    }
    public static async ValueTask<int> Soon(int value)
    {
        await Task.Delay(1);
        return value;
    }
    public static async Task Fail()
    {
        await Task.Yield();
        throw new InvalidOperationException("outer", new FormatException("inner"));
    }
    static readonly object gate = new();
    public static bool Locked(Func<bool> inside)
    {
        lock (gate) return inside();
    }
    public static bool HoldsLock() => Monitor.IsEntered(gate);
    public static string[] Shared() => Enumerable.Repeat(new string('x', 1 << 20), 100_000).ToArray();
    public static string NameOf(Action action) => action.Method.Name;
    public static byte[] Large() => new byte[1 << 20];
    public static string Either(int value) => "int";
    public static string Either(long value) => "long";
    public static string Either(string value) => "string";
    public static string Either(Guid value) => "guid";
}
