// What an earlier call made and dropped is freed by the very first collection.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static int[] held;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Make() => held = new int[50];
    [MethodImpl(MethodImplOptions.NoInlining)] static WeakReference Watch() => new(held);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Drop() => held = null;

    static void Main()
    {
        Make();
        WeakReference weak = Watch();
        Drop();
        GC.Collect();
        Console.WriteLine(weak.IsAlive);
    }
}
