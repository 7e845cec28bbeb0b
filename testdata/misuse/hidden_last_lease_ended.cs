// Each lease declares a scrambled block reachable. The block is read after the last of two leases has ended.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Vitro;

sealed unsafe class Lease : IDisposable
{
    static readonly nuint Key = 0x6B1D_44E8;
    readonly nuint scrambled;

    public Lease(long* block)
    {
        Pointers.DeclareReachable(block);
        scrambled = (nuint)block ^ Key;
    }

    public ref long this[int index] => ref ((long*)(scrambled ^ Key))[index];

    public void Dispose() => Pointers.UndeclareReachable((void*)(scrambled ^ Key));
}

static unsafe class Program
{
    static void Main()
    {
        var totals = (long*)NativeMemory.AllocZeroed(2, sizeof(long));
        var reader = new Lease(totals);
        using (var writer = new Lease(totals))
        {
            writer[0] = 17;
            writer[1] = reader[0] * 2;
        }
        Console.WriteLine(reader[1]);
        reader.Dispose();

        Console.WriteLine(totals[0]);
        Console.WriteLine(reader[1]); // <- here
        NativeMemory.Free(totals);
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
