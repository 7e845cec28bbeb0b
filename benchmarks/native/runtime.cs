// Prints the nanoseconds that some services of the runtime take: the best of 40 rounds.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

unsafe
{
    var sample = new Sample();
    var numbers = new int[8];
    var weak = new WeakReference<Sample>(sample);
    Time("`Stopwatch.GetTimestamp`", count => { for (int i = 0; i < count; i++) Keep.Number = Stopwatch.GetTimestamp(); });
    Time("`DateTime.UtcNow`", count => { for (int i = 0; i < count; i++) Keep.Number = DateTime.UtcNow.Ticks; });
    Time("`Environment.TickCount64`", count => { for (int i = 0; i < count; i++) Keep.Number = Environment.TickCount64; });
    Time("A first hash code", count => { for (int i = 0; i < count; i++) Keep.Number = new object().GetHashCode(); });
    Time("A new `WeakReference`", count => { for (int i = 0; i < count; i++) Keep.Object = new WeakReference(sample); });
    Time("`WeakReference.SetTarget`", count => { for (int i = 0; i < count; i++) weak.SetTarget(sample); });
    Time("A `GCHandle`, made and freed", count => { for (int i = 0; i < count; i++) GCHandle.Alloc(sample).Free(); });
    Time("`NativeMemory`, allocated and freed", count => { for (int i = 0; i < count; i++) NativeMemory.Free(NativeMemory.Alloc(64)); });
    Time("`AllocHGlobal` and `FreeHGlobal`", count => { for (int i = 0; i < count; i++) Marshal.FreeHGlobal(Marshal.AllocHGlobal(64)); });
    Time("`MemberwiseClone`", count => { for (int i = 0; i < count; i++) Keep.Object = sample.Copy(); });
    Time("`Array.Clone`", count => { for (int i = 0; i < count; i++) Keep.Object = numbers.Clone(); });
    Time("`Activator.CreateInstance`", count => { for (int i = 0; i < count; i++) Keep.Object = Activator.CreateInstance(Keep.Type); });
    Time("`new T()`", count => { for (int i = 0; i < count; i++) Keep.Object = Make<Sample>(); });
    Time("`new int[4, 4]`", count => { for (int i = 0; i < count; i++) Keep.Object = new int[4, 4]; });
    Time("An object with a finalizer", count => { for (int i = 0; i < count; i++) GC.SuppressFinalize(new Finalizable()); });
    Time("`EnsureSufficientExecutionStack`", count => { for (int i = 0; i < count; i++) RuntimeHelpers.EnsureSufficientExecutionStack(); });
    Time("`Monitor.IsEntered`", count => { for (int i = 0; i < count; i++) Keep.Number = Monitor.IsEntered(sample) ? 1 : 0; });
    Time("The cheapest call into the runtime", count => { for (int i = 0; i < count; i++) Keep.Number = Monitor.LockContentionCount; });
}

[MethodImpl(MethodImplOptions.NoInlining)]
static T Make<T>() where T : new() => new();

static void Time(string name, Action<int> call)
{
    const int Rounds = 40, Calls = 50_000;
    double best = double.MaxValue;
    for (int round = 0; round < Rounds; round++)
    {
        long start = Stopwatch.GetTimestamp();
        call(Calls);
        best = Math.Min(best, Stopwatch.GetElapsedTime(start).TotalNanoseconds / Calls);
        // .NET optimizes a method only after a quiet moment, and in two steps.
        if (round is 5 or 15) Thread.Sleep(120);
    }
    Console.WriteLine($"{name}: {best:F1}");
}

static class Keep
{
    public static long Number;
    public static object Object;
    public static Type Type = typeof(Sample);
}

class Sample
{
    public string Name = "sample";
    public int Count = 1;

    public object Copy() => MemberwiseClone();
}

class Finalizable
{
    ~Finalizable() => Keep.Number++;
}
