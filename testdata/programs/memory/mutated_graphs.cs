// Threads rewire graphs at random with every kind of store, and compare them with a model that holds no references.
// Most steps move the only reference to an object, which is what a concurrent marker can miss.
// concurrent: the write barrier
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

const int Threads = 3, Steps = 60_000;
var sums = new long[Threads];
Thread[] threads = [.. Enumerable.Range(0, Threads).Select(seed => new Thread(() => sums[seed] = new Graph(seed).Run(Steps)))];
foreach (Thread thread in threads) thread.Start();
foreach (Thread thread in threads) thread.Join();
Console.WriteLine(string.Join(" ", sums));

// A node is known by its number, and so is the leaf that only it refers to.
sealed class Node(int number)
{
    public readonly int Number = number;
    public readonly int[] Leaf = [number, ~number];
}

struct Triple { public long A, B, C, D; public Node Node; public long E, F, G; }

struct Wide { public Triple First, Second, Third; }

// The padding gives each place a card of its own, so that no store is covered by the barrier of another.
sealed class Padded<T>
{
    public Padding Before;
    public T Value;
    public Padding After;
}

[InlineArray(20)]
struct Padding { long element; }

// A place holds one node or none.
abstract class Place
{
    public abstract Node Get();
    public abstract void Set(Node node);

    [MethodImpl(MethodImplOptions.NoInlining)]
    protected static void Assign<T>(ref T to, in T from) => to = from;
}

sealed class Field : Place
{
    readonly Padded<Node> holder = new();
    public override Node Get() => holder.Value;
    public override void Set(Node node) => holder.Value = node;
}

sealed class ByReference : Place
{
    readonly Padded<Node> holder = new();
    public override Node Get() => holder.Value;
    public override void Set(Node node) => Assign(ref holder.Value, node);
}

sealed class Exchanged : Place
{
    readonly Padded<Node> holder = new();
    public override Node Get() => holder.Value;
    public override void Set(Node node) => Interlocked.Exchange(ref holder.Value, node);
}

sealed class Compared : Place
{
    readonly Padded<Node> holder = new();
    public override Node Get() => holder.Value;
    public override void Set(Node node) => Interlocked.CompareExchange(ref holder.Value, node, holder.Value);
}

sealed class SmallStruct : Place
{
    readonly Padded<Triple> holder = new();
    public override Node Get() => holder.Value.Node;
    public override void Set(Node node) => Assign(ref holder.Value, new Triple { Node = node });
}

sealed class LargeStruct : Place
{
    readonly Padded<Wide> holder = new();
    public override Node Get() => holder.Value.Third.Node;
    public override void Set(Node node) => Assign(ref holder.Value, new Wide { Third = new Triple { Node = node } });
}

sealed class Copied : Place
{
    readonly Node[] items = new Node[70];
    public override Node Get() => items[50];

    public override void Set(Node node)
    {
        var from = new Node[40];
        from[30] = node;
        Array.Copy(from, 0, items, 20, from.Length);
    }
}

// The array is so large that it is never read whole by a collection of the young objects.
sealed class Element(Node[] items, int index) : Place
{
    public override Node Get() => items[index];
    public override void Set(Node node) => items[index] = node;
}

sealed class Reflected : Place
{
    readonly Node[] items = new Node[60];
    public override Node Get() => items[30];
    public override void Set(Node node) => items.SetValue(node, 30);
}

sealed class Handle : Place
{
    GCHandle handle = GCHandle.Alloc(null);
    public override Node Get() => (Node)handle.Target;
    public override void Set(Node node) => handle.Target = node;
}

sealed class NewHandle : Place
{
    GCHandle handle = GCHandle.Alloc(null);
    public override Node Get() => (Node)handle.Target;

    public override void Set(Node node)
    {
        handle.Free();
        handle = GCHandle.Alloc(node);
    }
}

sealed class Dependent : Place
{
    DependentHandle handle;
    public Dependent() => handle = new DependentHandle(this, null);
    public override Node Get() => (Node)handle.Dependent;
    public override void Set(Node node) => handle.Dependent = node;
}

sealed class Graph(int seed)
{
    const int Places = 2400, Stride = 64;

    readonly Random random = new(seed);
    readonly Node[] elements = new Node[Places * Stride];
    readonly object[] scattered = new object[700 * 16];
    readonly Place[] places = new Place[Places];
    readonly int[] model = new int[Places];
    int made;

    public long Run(int steps)
    {
        for (int i = 0; i < Places; i++) places[i] = NewPlace(i);
        for (int step = 0; step < steps; step++)
        {
            if (step % 500 == 0) UseUpUnfilteredCards();
            if (step % 5000 == 0) CheckAll();
            int to = random.Next(Places), from = random.Next(Places);
            if (random.Next(3) == 0) Put(to, new Node(++made));
            else Swap(to, from);
        }
        return CheckAll();
    }

    Place NewPlace(int index) => (index % 12) switch
    {
        0 => new Field(), 1 => new ByReference(), 2 => new Exchanged(), 3 => new Compared(), 4 => new SmallStruct(),
        5 => new LargeStruct(), 6 => new Copied(), 7 => new Element(elements, index * Stride), 8 => new Reflected(),
        9 => new Handle(), 10 => new NewHandle(), _ => new Dependent(),
    };

    void Put(int index, Node node)
    {
        places[index].Set(node);
        model[index] = node?.Number ?? 0;
    }

    void Swap(int first, int second)
    {
        Node a = Checked(first), b = Checked(second);
        Put(first, b);
        Put(second, a);
    }

    // After so many cards the barrier looks at the values that are stored.
    void UseUpUnfilteredCards()
    {
        for (int i = 0; i < scattered.Length; i += 16) scattered[i] = this;
    }

    Node Checked(int index)
    {
        Node node = places[index].Get();
        int want = model[index];
        if ((node?.Number ?? 0) != want || node is not null && (node.Leaf[0] != want || node.Leaf[1] != ~want))
            Environment.FailFast($"{places[index]} has lost node {want}");
        return node;
    }

    long CheckAll() => Enumerable.Range(0, Places).Sum(index => (long)(Checked(index)?.Number ?? 0));
}
