// A list stores each node's two neighbours in one word, and never declares the nodes reachable.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

unsafe struct Stop
{
    public nuint Neighbours;
    public int Minutes;
}

sealed unsafe class Route : IDisposable
{
    readonly List<nint> owned = [];
    Stop* first, last;

    public void Append(int minutes)
    {
        var stop = (Stop*)NativeMemory.Alloc((nuint)sizeof(Stop));
        owned.Add((nint)stop);
        *stop = new Stop { Neighbours = (nuint)last, Minutes = minutes };
        if (last == null)
            first = stop;
        else
            last->Neighbours ^= (nuint)stop;
        last = stop;
    }

    public int Duration(bool outbound)
    {
        int total = 0;
        Stop* previous = null, at = outbound ? first : last;
        while (at != null)
        {
            Stop stop = *at; // <- here
            total += stop.Minutes;
            Stop* next = (Stop*)(stop.Neighbours ^ (nuint)previous);
            previous = at;
            at = next;
        }
        return total;
    }

    public void Dispose() => owned.ForEach(stop => NativeMemory.Free((void*)stop));
}

static class Program
{
    static void Main()
    {
        using var route = new Route();
        foreach (int minutes in new[] { 4, 7, 2, 9, 5 })
            route.Append(minutes);
        Console.WriteLine($"{route.Duration(true)} {route.Duration(false)}");
    }
}
