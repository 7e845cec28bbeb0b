// Builds a table of row pointers with handles that keep the rows alive but do not pin them.
// finding: unpinned-pointer
// check: --pointer-safety=relaxed
using System;
using System.Linq;
using System.Runtime.InteropServices;

sealed unsafe class RowTable : IDisposable
{
    readonly GCHandle[] handles;
    public readonly double** Rows;

    public RowTable(double[][] matrix)
    {
        handles = new GCHandle[matrix.Length];
        Rows = (double**)NativeMemory.Alloc((nuint)matrix.Length, (nuint)sizeof(double*));
        for (int i = 0; i < matrix.Length; i++)
        {
            handles[i] = GCHandle.Alloc(matrix[i]);
            Rows[i] = (double*)Marshal.UnsafeAddrOfPinnedArrayElement(matrix[i], 0);
        }
    }

    public void Dispose()
    {
        foreach (GCHandle handle in handles)
            handle.Free();
        NativeMemory.Free(Rows);
    }
}

static unsafe class Program
{
    static double Trace(double** rows, int order)
    {
        double sum = 0;
        for (int i = 0; i < order; i++)
            sum += rows[i][i]; // <- here
        return sum;
    }

    static void Main()
    {
        double[][] matrix = [.. Enumerable.Range(1, 3).Select(i => new double[] { i, 2 * i, 3 * i })];
        using var table = new RowTable(matrix);
        Console.WriteLine(Trace(table.Rows, matrix.Length));
    }
}
