// A registry keeps only scrambled addresses. Retiring an entry withdraws its declaration and forgets to free it.
// finding: leak
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Vitro;

static unsafe class Counters
{
    static readonly ulong Key = 0x7E57_0000_0F0F_1234;
    static readonly Dictionary<string, ulong> Scrambled = [];

    static long* Find(string name) => (long*)(Scrambled[name] ^ Key);

    public static void Increment(string name)
    {
        if (!Scrambled.ContainsKey(name))
        {
            void* counter = NativeMemory.AllocZeroed(sizeof(long)); // <- here
            Pointers.DeclareReachable(counter);
            Scrambled[name] = (ulong)counter ^ Key;
        }
        ++*Find(name);
    }

    public static long Retire(string name) => *(long*)Pointers.UndeclareReachable(Find(name));
}

static class Program
{
    static void Main()
    {
        foreach (string name in new[] { "hit", "miss", "hit", "warm-up", "hit", "warm-up" })
            Counters.Increment(name);
        Console.WriteLine(Counters.Retire("warm-up"));
    }
}

namespace Vitro
{
    static unsafe class Pointers
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareReachable(void* pointer) { }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void* UndeclareReachable(void* pointer) => pointer;
    }
}
