// A parser skips initializing its result, and one path leaves a field unset that is copied, scaled and then tested.
// finding: uninitialized-read
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

struct Offset
{
    public int Hours, Minutes;
}

[SkipLocalsInit]
static class Program
{
    static void Parse(ReadOnlySpan<char> text, out Offset offset)
    {
        Unsafe.SkipInit(out offset);
        int colon = text.IndexOf(':');
        if (colon < 0)
        {
            offset.Hours = int.Parse(text);
            return;
        }
        offset.Hours = int.Parse(text[..colon]);
        offset.Minutes = int.Parse(text[(colon + 1)..]);
    }

    static Offset Read(string text)
    {
        Parse(text, out Offset offset);
        return offset;
    }

    static void Main()
    {
        var zones = new List<Offset>();
        foreach (string text in new[] { "5:30", "12:45", "9" })
            zones.Add(Read(text));

        foreach (Offset zone in zones)
        {
            int seconds = 3600 * zone.Hours + 60 * zone.Minutes;
            if (seconds > 10 * 3600) // <- here
                Console.WriteLine("far ahead");
        }
    }
}
