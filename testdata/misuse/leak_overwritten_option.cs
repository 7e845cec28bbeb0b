// Setting an option twice drops the first native string, which the class library allocated for the user's line.
// finding: leak
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

sealed class NativeOptions : IDisposable
{
    readonly SortedDictionary<string, nint> values = new(StringComparer.Ordinal);

    public void Set(string name, string value)
    {
        values[name] = Marshal.StringToCoTaskMemUTF8(value); // <- here
    }

    public void Load(string text)
    {
        foreach (string line in text.Split('\n', StringSplitOptions.RemoveEmptyEntries))
            if (line.Split('=', StringSplitOptions.TrimEntries) is [var name, var value])
                Set(name, value);
    }

    public void Print()
    {
        foreach ((string name, nint value) in values)
            Console.WriteLine($"{name}: {Marshal.PtrToStringUTF8(value)}");
    }

    public void Dispose()
    {
        foreach (nint value in values.Values)
            Marshal.FreeCoTaskMem(value);
        values.Clear();
    }
}

static class Program
{
    static readonly NativeOptions Options = new();

    static void Main()
    {
        Options.Load("journal = delete\ncache = 2000\n");
        Options.Load("journal = ahead\nsync = normal\n");
        Options.Print();
        Options.Dispose();
    }
}
