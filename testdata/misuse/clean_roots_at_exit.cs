// Leaves blocks allocated at exit, each reached in another way: interior pointers, handles, boxes and waiting frames.
// finding: none
using System;
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

unsafe struct Job
{
    public long Id;
    public Job* Partner;
    public Hook Hook;
}

unsafe struct Hook
{
    public Hook* Next;
}

static class PerType<T>
{
    public static nint Block;
}

static unsafe class Program
{
    static readonly ConcurrentDictionary<string, object> Registry = new();
    static readonly ConditionalWeakTable<object, StrongBox<nint>> Attached = [];
    static Hook* queue;
    static Func<int> closure;
    static ulong tagged;
    [ThreadStatic] static int* scratch;

    static int* Block(int value)
    {
        var block = (int*)NativeMemory.Alloc(16, sizeof(int));
        new Span<int>(block, 16).Fill(value);
        return block;
    }

    static void Enqueue(long id)
    {
        var job = (Job*)NativeMemory.AllocZeroed((nuint)sizeof(Job));
        job->Id = id;
        job->Partner = (Job*)NativeMemory.AllocZeroed((nuint)sizeof(Job));
        job->Partner->Partner = job;
        job->Hook.Next = queue;
        queue = &job->Hook;
    }

    static void Populate()
    {
        Enqueue(1);
        Enqueue(2);
        Registry["boxed"] = (long)(Block(3) + 15);
        Attached.Add(Registry, new StrongBox<nint>((nint)Block(4)));
        PerType<string>.Block = (nint)Block(5);
        nint captured = (nint)Block(6);
        closure = () => *(int*)captured;
        GCHandle.Alloc(new[] { (nint)Block(7) });
        tagged = (ulong)Block(8) | 3;
        scratch = Block(9);
    }

    static void Serve(object started)
    {
        var buffer = new Span<int>(Block(10), 16);
        ((ManualResetEventSlim)started).Set();
        while (true)
        {
            Thread.Sleep(Timeout.Infinite);
            buffer[0]++;
        }
    }

    static void Main()
    {
        Populate();
        var started = new ManualResetEventSlim();
        new Thread(Serve) { IsBackground = true }.Start(started);
        started.Wait();
        GC.Collect();

        int* pending = Block(11);
        var newest = (Job*)((byte*)queue - Marshal.OffsetOf<Job>(nameof(Job.Hook)));
        Console.WriteLine($"{newest->Id} {closure()} {*(int*)(tagged & ~3UL)} {*scratch} {*pending}");
        Environment.Exit(0);
        NativeMemory.Free(pending);
    }
}
