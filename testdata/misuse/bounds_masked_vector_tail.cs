// Counts readings above a limit four at a time. The tail loads a whole vector and masks the lanes past the end.
// finding: out-of-bounds
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

static class Alarms
{
    static Vector128<int> FirstLanes(int count) => Vector128.LessThan(Vector128<int>.Indices, Vector128.Create(count));

    public static int CountAbove(ReadOnlySpan<int> readings, int limit)
    {
        ref int first = ref MemoryMarshal.GetReference(readings);
        Vector128<int> limits = Vector128.Create(limit), counts = Vector128<int>.Zero;
        int done = 0;
        for (; done + Vector128<int>.Count <= readings.Length; done += Vector128<int>.Count)
            counts -= Vector128.GreaterThan(Vector128.LoadUnsafe(ref first, (nuint)done), limits);
        if (done < readings.Length)
        {
            Vector128<int> tail = Vector128.LoadUnsafe(ref first, (nuint)done); // <- here
            counts -= Vector128.GreaterThan(tail, limits) & FirstLanes(readings.Length - done);
        }
        return Vector128.Sum(counts);
    }
}

static class Program
{
    static int[] Sample(int count) => Enumerable.Range(0, count).Select(i => i * 37 % 101).ToArray();

    static void Main()
    {
        int[] day = Sample(24);
        Console.WriteLine(Alarms.CountAbove(day, 50));

        // This tail passes the end of the span but stays inside the array.
        Console.WriteLine(Alarms.CountAbove(day.AsSpan(0, 7), 50));

        int[] month = Sample(31);
        Console.WriteLine(Alarms.CountAbove(month, 50));
    }
}
