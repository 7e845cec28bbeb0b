// A column's address passes through a box, a dictionary, a list, a byte copy and Interlocked before an overrun.
// finding: out-of-bounds
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

readonly record struct Column(long Address, int Rows);

static unsafe class Program
{
    static readonly Dictionary<string, object> Catalog = [];
    static long scanning;

    static void Create(string name, int rows)
    {
        var values = (int*)NativeMemory.Alloc((nuint)rows, sizeof(int));
        for (int i = 0; i < rows; i++)
            values[i] = i * name.Length;
        Catalog[name] = new Column((long)values, rows);
    }

    static List<Column> Snapshot(params string[] names)
    {
        var columns = new List<Column>();
        var page = new byte[sizeof(Column)];
        foreach (string name in names)
        {
            MemoryMarshal.Write(page, (Column)Catalog[name]);
            columns.Add(MemoryMarshal.Read<Column>((byte[])page.Clone()));
        }
        return columns;
    }

    static long SumScanned(int rows)
    {
        var values = (int*)Interlocked.Read(ref scanning);
        long sum = 0;
        for (int i = 0; i < rows; i++)
            sum += values[i]; // <- here
        return sum;
    }

    static void Main()
    {
        Create("quantity", 12);
        Create("price", 12);
        Create("discount", 9);
        List<Column> columns = Snapshot("quantity", "price", "discount");
        foreach (Column column in columns)
        {
            Interlocked.Exchange(ref scanning, column.Address);
            Console.WriteLine(SumScanned(columns[0].Rows));
        }
    }
}
