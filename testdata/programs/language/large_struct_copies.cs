// A struct too large for registers is still a value: a later write to where it came from does not change it.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

var stack = new Stack<Large>();
stack.Push(Large.Of(1));
Console.WriteLine($"popped: {stack.Pop()}");

var queue = new Queue<Large>();
queue.Enqueue(Large.Of(2));
Console.WriteLine($"dequeued: {queue.Dequeue()}");

Holder.Shared = Large.Of(3);
Console.WriteLine($"before a call with no arguments: {Holder.First(Holder.Shared, Holder.Overwrite())}");

Holder.Shared = Large.Of(4);
Console.WriteLine($"overwritten by the callee: {Holder.Called(Holder.Shared)}");

Holder.Shared = Large.Of(5);
Console.WriteLine($"overwritten by an inlined callee: {Holder.Inlined(Holder.Shared)}");

Holder.Shared = Large.Of(6);
Holder.Change(Holder.Shared);
Console.WriteLine($"changed as an argument: {Holder.Shared}");

Holder.Shared = Large.Of(7);
Holder.Shared = Holder.Reversed(ref Holder.Shared);
Console.WriteLine($"returned into its source: {Holder.Shared}");

struct Large
{
    public string Name, Other;
    public long A, B, C, D;

    public static Large Of(int n) => new() { Name = "n" + n, Other = "o", A = n, B = n + 1, C = n + 2, D = n + 3 };

    public override string ToString() => $"{Name} {Other} {A} {B} {C} {D}";
}

static class Holder
{
    public static Large Shared;

    public static int Overwrite() { Shared = default; return 0; }

    public static Large First(Large value, int ignored) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Large Called(Large value) { Shared = default; return value; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Large Inlined(Large value) { Shared = default; return value; }

    public static void Change(Large value) => value.A = -1;

    public static Large Reversed(ref Large from) => new() { Name = from.Other, Other = from.Name, A = from.D, B = from.C, C = from.B, D = from.A };
}
