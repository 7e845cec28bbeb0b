// A library's threads, locks, signals and thread-local state, beside managed threads and collections.
// library: threads.c
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    const string Library = "threads";

    [DllImport(Library)] static extern int count_own();
    [DllImport(Library)] static extern void destroy_at_end(long value);
    [DllImport(Library)] static extern int await_destroyed(int sum);
    [DllImport(Library)] static extern bool is_on_own_stack();
    [DllImport(Library)] static extern int stay_inside(int[] numbers);
    [DllImport(Library)] static extern void await_entered();
    [DllImport(Library)] static extern void release();
    [DllImport(Library)] static extern bool try_lock();
    [DllImport(Library)] static extern long on_new_thread(delegate* unmanaged<int, int> callback);
    [DllImport(Library)] static extern int call(delegate* unmanaged<int, int> callback, int n);
    [DllImport(Library)] static extern int on_another_stack(delegate* unmanaged<int, int> callback);
    [DllImport(Library)] static extern bool handles_signal();
    [DllImport(Library)] static extern void raise_on_new_thread(long number);

    static readonly List<Thread> callers = [];
    [ThreadStatic] static int calls;

    [UnmanagedCallersOnly]
    static int FromOtherThread(int turn)
    {
        callers.Add(Thread.CurrentThread);
        GC.Collect();
        Console.WriteLine($"turn {turn}: {++calls} {count_own()} {try_lock()} {Thread.CurrentThread.IsBackground} {call(&Descend, 3)}");
        return 100;
    }

    [UnmanagedCallersOnly]
    static int Descend(int levels)
    {
        string kept = new('x', levels);
        try
        {
            if (levels == 0)
                throw new InvalidOperationException();
            return call(&Descend, levels - 1) + kept.Length;
        }
        catch (InvalidOperationException)
        {
            GC.Collect();
            return 0;
        }
    }

    [UnmanagedCallersOnly]
    static int SeesCaller(int _) => new StackTrace().GetFrames().Count(frame => frame.GetMethod()?.Name == nameof(CallFromHere));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int CallFromHere() => call(&SeesCaller, 0) + call(&SeesCaller, 0);

    static void OnThreads(int count, Action work)
    {
        Thread[] threads = [.. Enumerable.Range(0, count).Select(_ => new Thread(() => work()))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
    }

    static void CollectBesideNativeCode()
    {
        int sum = 0;
        var inside = new Thread(() =>
        {
            string kept = new('k', 3);
            sum = stay_inside([.. Enumerable.Range(1, 100)]) + kept.Count(c => c == 'k');
        });
        inside.Start();
        await_entered();
        for (int i = 0; i < 3; i++)
        {
            _ = Enumerable.Range(0, 1000).Select(n => new int[100]).ToList();
            GC.Collect();
        }
        release();
        inside.Join();
        Console.WriteLine(sum);
    }

    // Threads go in and out of C while others collect.
    static void CrossWhileCollecting()
    {
        int wrong = 0;
        OnThreads(3, () =>
        {
            for (int i = 1; i <= 30000; i++)
            {
                var box = new StrongBox<int>(i);
                if (count_own() != box.Value)
                    Interlocked.Increment(ref wrong);
                if (i % 3000 == 0)
                    GC.Collect(0);
            }
        });
        Console.WriteLine($"{wrong} wrong");
    }

    static void Main()
    {
        OnThreads(3, () => destroy_at_end(is_on_own_stack() ? count_own() * 7 : 100));
        Console.WriteLine($"{await_destroyed(21)} {is_on_own_stack()}");
        CollectBesideNativeCode();
        CrossWhileCollecting();

        Console.WriteLine($"{on_new_thread(&FromOtherThread)} {callers.Distinct().Count()} {callers[0].Join(10000)}");
        Console.WriteLine($"{call(&Descend, 300)} {CallFromHere()} {on_another_stack(&Descend)}");

        Console.WriteLine(handles_signal());
        using var heard = new ManualResetEventSlim();
        using var registration = PosixSignalRegistration.Create(PosixSignal.SIGWINCH, _ => heard.Set());
        raise_on_new_thread(28);
        Console.WriteLine(heard.Wait(10000));
    }
}
