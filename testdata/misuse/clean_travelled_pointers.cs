// A pointer stays safely derived through boxes, collections, tasks, reflection, and block copies at any alignment.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Threading.Tasks;

[StructLayout(LayoutKind.Sequential, Pack = 1)]
record struct Packed(byte Kind, long Address);

enum Token : ulong;

static unsafe class Program
{
    public static long Identity(long value) => value;

    static long ThroughBytes(long address)
    {
        byte[] sent = new byte[15], received = new byte[21];
        Unsafe.WriteUnaligned(ref sent[3], address);
        Buffer.BlockCopy(sent, 1, received, 5, 13);
        return BitConverter.ToInt64(received, 7);
    }

    static long ThroughByteLoop(long address)
    {
        long copy = 0;
        for (int i = 0; i < sizeof(long); i++)
            ((byte*)&copy)[i] = ((byte*)&address)[i];
        return copy;
    }

    static long ThroughVector(long address)
    {
        long[] from = [0, address], to = new long[2];
        Vector128.Create(from).CopyTo(to);
        return to[1];
    }

    static long ThroughGrowth(long address)
    {
        var list = new List<nint> { (nint)address };
        for (int i = 0; i < 40; i++)
            list.Insert(0, i);
        list.Sort();
        list.Reverse();
        GC.Collect();
        return list[0];
    }

    static readonly (string Name, Func<long, long> Carry)[] Routes =
    [
        ("box", address => (long)(object)address),
        ("nullable", address => ((long?)address).Value),
        ("enum", address => (long)(Token)address),
        ("checked", address => checked((long)(nuint)(ulong)address)),
        ("IntPtr", address => IntPtr.Add(new IntPtr(address), 24).ToInt64() - 24),
        ("packed", address => (new[] { default, new Packed(1, address) }[1] with { Kind = 2 }).Address),
        ("key", address => new Dictionary<long, int> { [address] = 1 }.Keys.Single()),
        ("queue", address => new ConcurrentQueue<long>([address]).First()),
        ("task", address => Task.Run(() => address).Result),
        ("invoke", address => (long)typeof(Program).GetMethod(nameof(Identity)).Invoke(null, [address])),
        ("Pointer", address => (long)Pointer.Unbox(Pointer.Box((void*)address, typeof(int*)))),
        ("maximum", address => Math.Max(address, 1)),
        ("bytes", ThroughBytes),
        ("byte loop", ThroughByteLoop),
        ("vector", ThroughVector),
        ("growth", ThroughGrowth),
    ];

    static void Main()
    {
        var visits = (int*)NativeMemory.AllocZeroed(sizeof(int));
        foreach ((string name, Func<long, long> carry) in Routes)
            Console.WriteLine($"{name} {++*(int*)carry((long)visits)}");
        NativeMemory.Free(visits);
    }
}
