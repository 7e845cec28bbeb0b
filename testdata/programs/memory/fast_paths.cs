// The services that generated code provides by itself where it can, at the edges of where it must ask the runtime:
// clones, instances by reflection, first hash codes, handles, native blocks and clocks.
// concurrent: handles get their targets from generated code
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

Clones();
Instances();
HashCodes();
OnThreads(Handles);
WeakHandlesAreCleared();
OnThreads(NativeBlocks);
Clocks();
LocksAndStack();

static void OnThreads(Func<int, int> countFaults)
{
    int faults = 0;
    var threads = Enumerable.Range(0, 3).Select(seed => new Thread(() => Interlocked.Add(ref faults, countFaults(seed)))).ToList();
    threads.ForEach(thread => thread.Start());
    threads.ForEach(thread => thread.Join());
    Console.WriteLine($"faults on threads: {faults}");
}

static void Clones()
{
    var clones = new List<(Array Original, Array Clone)>();
    foreach (int length in new[] { 0, 1, 3, 7, 8, 9, 570, 572, 573, 574, 4583, 4584, 4585, 100_000 })
    {
        var numbers = Enumerable.Range(1, length);
        foreach (Array array in new Array[]
        {
            numbers.Select(n => (byte)n).ToArray(), numbers.Select(n => (long)n).ToArray(),
            numbers.Take(600).Select(n => (n.ToString(), (short)n)).ToArray(),
        })
            clones.Add((array, (Array)array.Clone()));
    }
    var shifted = Array.CreateInstance(typeof(int), [3], [5]);
    shifted.SetValue(7, 6);
    var copy = (Array)shifted.Clone();
    var grid = (int[,])new[,] { { 1, 2, 3 }, { 4, 5, 6 } }.Clone();
    var item = (Item)new Item { Name = "first" }.Copy();
    object box = RuntimeHelpers.GetObjectValue((1.5, "boxed"));
    GC.Collect();
    bool Same((Array Original, Array Clone) pair) =>
        pair.Original != pair.Clone && pair.Original.GetType() == pair.Clone.GetType() &&
        pair.Original.Cast<object>().SequenceEqual(pair.Clone.Cast<object>());
    Console.WriteLine($"{clones.Count(Same)} of {clones.Count}; {copy.GetLowerBound(0)} {copy.GetValue(6)}");
    Console.WriteLine($"{grid.GetLength(1)} {grid[1, 2]} {item.Name} {box}");
}

static void Instances()
{
    var items = Enumerable.Range(0, 3000).Select(_ => (Item)Activator.CreateInstance(typeof(Item))).ToList();
    Console.WriteLine($"{items.Distinct().Count()} {items.Count(item => item.Name == "new")}");
    OnOwnThread(() =>
    {
        for (int i = 0; i < 100; i++)
        {
            var made = (Mortal)Activator.CreateInstance(typeof(Mortal));
            GC.SuppressFinalize(made.Copy());
            made.Copy();
        }
    });
    GC.Collect();
    GC.WaitForPendingFinalizers();
    Console.WriteLine($"finalized: {Mortal.Finalized}");
}

static void OnOwnThread(Action run)
{
    var thread = new Thread(() => run());
    thread.Start();
    thread.Join();
}

static void HashCodes()
{
    var objects = Enumerable.Range(0, 5000).Select(_ => new object()).ToArray();
    var seen = new int[3][];
    OnThreads(thread =>
    {
        seen[thread] = objects.Select(RuntimeHelpers.GetHashCode).ToArray();
        return seen[thread].Count(hash => hash == 0);
    });
    GC.Collect();
    bool agree = seen.All(hashes => hashes.SequenceEqual(objects.Select(o => o.GetHashCode())));
    Console.WriteLine($"{agree} {seen[0].Distinct().Count() > 4950} {RuntimeHelpers.GetHashCode(null)}");
}

static int Handles(int seed)
{
    var random = new Random(seed);
    var held = new (GCHandle Handle, int[] Keeper, int Value, nint Address)[100];
    int faults = 0;
    for (int step = 0; step < 4000; step++)
    {
        ref var slot = ref held[random.Next(held.Length)];
        if (slot.Handle.IsAllocated)
        {
            if (slot.Handle.Target is not int[] array || array[0] != slot.Value) faults++;
            if (slot.Address != 0 && slot.Address != slot.Handle.AddrOfPinnedObject()) faults++;
            slot.Handle.Free();
        }
        var kind = (GCHandleType)random.Next(4);
        int[] target = [step];
        var handle = GCHandle.Alloc(target, kind);
        slot = (handle, kind < GCHandleType.Normal ? target : null, step, kind == GCHandleType.Pinned ? handle.AddrOfPinnedObject() : 0);
        if (step % 97 == 0) GC.Collect(0);
    }
    return faults;
}

static void WeakHandlesAreCleared()
{
    var references = new List<WeakReference>();
    OnOwnThread(() => references.AddRange(Enumerable.Range(0, 100).Select(_ => new WeakReference(new object()))));
    GC.Collect();
    Console.WriteLine($"alive: {references.Count(reference => reference.IsAlive)}");
}

static unsafe int NativeBlocks(int seed)
{
    var random = new Random(seed);
    var held = new (nint Start, int Size, byte Fill)[80];
    int faults = 0;
    for (int step = 0; step < 12_000; step++)
    {
        ref var block = ref held[random.Next(held.Length)];
        if (new Span<byte>((void*)block.Start, block.Size).ContainsAnyExcept(block.Fill)) faults++;
        NativeMemory.Free((void*)block.Start);
        int size = step / 8;
        block = ((nint)NativeMemory.Alloc((nuint)size), size, (byte)step);
        if (block.Start % 16 != 0) faults++;
        new Span<byte>((void*)block.Start, size).Fill(block.Fill);
    }
    foreach (var block in held) NativeMemory.Free((void*)block.Start);
    return faults;
}

static void Clocks()
{
    // A thread's first reading takes another way than its later ones.
    long last = 0;
    int faults = 0;
    for (int i = 0; i < 60; i++)
    {
        void Read()
        {
            long now = Stopwatch.GetTimestamp();
            if (now < last) faults++;
            last = now;
        }
        Read();
        OnOwnThread(Read);
    }
    long before = Stopwatch.GetTimestamp() / 1_000_000;
    long ticks = Environment.TickCount64;
    long after = Stopwatch.GetTimestamp() / 1_000_000;
    var first = DateTime.UtcNow;
    var second = DateTime.UtcNow;
    Console.WriteLine($"{faults} {ticks <= after && ticks > before - 1000} {first.Year >= 2025} {(second - first).Duration().TotalHours < 1}");
}

static void LocksAndStack()
{
    object gate = new();
    bool onOther = true;
    lock (gate)
    lock (gate)
    {
        OnOwnThread(() => onOther = Monitor.IsEntered(gate));
        Console.WriteLine($"{Monitor.IsEntered(gate)} {onOther}");
    }
    static int Depth() => RuntimeHelpers.TryEnsureSufficientExecutionStack() ? 1 + Depth() : 0;
    int depth = 0;
    var thread = new Thread(() => depth = Depth(), 512 << 10);
    thread.Start();
    thread.Join();
    Console.WriteLine($"{Monitor.IsEntered(gate)} {depth > 500}");
}

class Item
{
    public string Name = "new";

    public object Copy() => MemberwiseClone();
}

class Mortal
{
    public static int Finalized;

    ~Mortal() => Finalized++;

    public object Copy() => MemberwiseClone();
}
