// Pointers to locals are used by filters, finally blocks and other threads while the frames are still there.
// finding: none
using System;
using System.Threading;

unsafe struct Step
{
    public Step* Caller;
    public fixed char Name[8];
    public int Retries;
}

static unsafe class Program
{
    [ThreadStatic] static Step* current;

    static void Run(string name, Action body)
    {
        Step step = default;
        name.CopyTo(new Span<char>(step.Name, 7));
        step.Caller = current;
        current = &step;
        try
        {
            body();
        }
        finally
        {
            current->Retries++;
            current = current->Caller;
        }
    }

    // A filter runs before the frames that threw are unwound.
    static bool Trace()
    {
        for (Step* step = current; step != null; step = step->Caller)
            Console.WriteLine($"in {new string(step->Name)}");
        return true;
    }

    // Each stackalloc lasts until the method returns, not until its loop body ends.
    static int Triangle(int rows)
    {
        int** lines = stackalloc int*[rows];
        for (int row = 0; row < rows; row++)
        {
            int* line = stackalloc int[row + 1];
            line[0] = line[row] = 1;
            for (int i = 1; i < row; i++)
                line[i] = lines[row - 1][i - 1] + lines[row - 1][i];
            lines[row] = line;
        }
        return lines[rows - 1][rows / 2] + lines[2][1];
    }

    static long Fork(long low, long high)
    {
        if (high - low <= 25)
            return (low + high - 1) * (high - low) / 2;
        long left;
        nint target = (nint)(&left);
        var worker = new Thread(() => *(long*)target = Fork(low, (low + high) / 2));
        worker.Start();
        long right = Fork((low + high) / 2, high);
        worker.Join();
        return left + right;
    }

    static void Main()
    {
        try
        {
            Run("load", () => Run("parse", () => Run("number", () => int.Parse("x"))));
        }
        catch (FormatException) when (Trace())
        {
            Console.WriteLine(current == null);
        }
        Console.WriteLine(Triangle(9));
        Console.WriteLine(Fork(0, 100));
    }
}
