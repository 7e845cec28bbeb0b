// Decodes names into reusable probe strings. A probe that a new name made interned stays in use.
// finding: literal-write
// check: --pointer-safety=relaxed
using System;
using System.Collections.Generic;
using System.Text;

sealed unsafe class NameTable
{
    readonly Dictionary<int, string> probes = [];
    readonly Dictionary<string, int> numbers = [];

    string ProbeOf(int length)
    {
        if (!probes.TryGetValue(length, out string probe))
            probes[length] = probe = new string('\0', length);
        return probe;
    }

    public int NumberOf(ReadOnlySpan<byte> name)
    {
        string probe = ProbeOf(name.Length);
        fixed (char* chars = probe)
            Encoding.ASCII.GetChars(name, new Span<char>(chars, probe.Length)); // <- here
        if (!numbers.TryGetValue(probe, out int number))
            numbers[string.Intern(probe)] = number = numbers.Count;
        return number;
    }
}

static class Program
{
    static void Main()
    {
        var table = new NameTable();
        ReadOnlySpan<byte> header = "row_id,shipped_on,net_weight_kg,sku_no"u8;
        foreach (Range column in header.Split((byte)','))
            Console.WriteLine(table.NumberOf(header[column]));
    }
}
