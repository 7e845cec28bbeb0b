// Prints the nanoseconds that each kind of call to and from the C library takes: the best of 60 rounds.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;

unsafe
{
    Time("An integer each way", count => { for (int i = 0; i < count; i++) C.Abs(i); });
    Time("The same, with `SetLastError`", count => { for (int i = 0; i < count; i++) C.AbsWithError(i); });
    Time("A structure as the result", count => { for (int i = 0; i < count; i++) C.Divide(i, 7); });
    Time("A short string", count => { for (int i = 0; i < count; i++) C.Length("hello, world"); });
    Time("A call that calls back once", count =>
    {
        int key = 1;
        nuint length = 1;
        delegate* unmanaged<int*, int*, int> compare = &C.Compare;
        for (int i = 0; i < count; i++) C.Search(&key, &key, &length, sizeof(int), compare);
    });
}

static void Time(string name, Action<int> call)
{
    const int Rounds = 60, Calls = 200_000;
    double best = double.MaxValue;
    for (int round = 0; round < Rounds; round++)
    {
        long start = Stopwatch.GetTimestamp();
        call(Calls);
        best = Math.Min(best, Stopwatch.GetElapsedTime(start).TotalNanoseconds / Calls);
        // .NET optimizes a method only after a quiet moment.
        if (round == Rounds / 2) System.Threading.Thread.Sleep(200);
    }
    Console.WriteLine($"{name}: {best:F1}");
}

static unsafe class C
{
    public record struct Quotient(long Whole, long Rest);

    [DllImport("libc", EntryPoint = "abs")] public static extern int Abs(int value);
    [DllImport("libc", EntryPoint = "abs", SetLastError = true)] public static extern int AbsWithError(int value);
    [DllImport("libc", EntryPoint = "ldiv")] public static extern Quotient Divide(long dividend, long divisor);
    [DllImport("libc", EntryPoint = "strlen")] public static extern nuint Length(string text);

    [DllImport("libc", EntryPoint = "lfind")]
    public static extern int* Search(int* key, int* items, nuint* count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [UnmanagedCallersOnly]
    public static int Compare(int* a, int* b) => *a - *b;
}
