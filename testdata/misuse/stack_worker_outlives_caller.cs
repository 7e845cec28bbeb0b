// A caller stops waiting for a worker that still holds the address of its result variable.
// finding: dangling-stack
using System;
using System.Threading;

sealed unsafe class Job
{
    readonly ManualResetEventSlim released = new();
    readonly Thread worker;
    nint result;

    public Job(int terms)
    {
        worker = new Thread(() =>
        {
            released.Wait();
            long sum = 0;
            for (int i = 1; i <= terms; i++)
                sum += i * i;
            Interlocked.Add(ref *(long*)result, sum); // <- here
        });
    }

    public long Ask(bool ready)
    {
        long answer = 0;
        result = (nint)(&answer);
        worker.Start();
        if (!ready)
            return -1;
        Finish();
        return answer;
    }

    public void Finish()
    {
        released.Set();
        worker.Join();
    }
}

static class Program
{
    static void Main()
    {
        Console.WriteLine(new Job(10).Ask(ready: true));

        var late = new Job(20);
        Console.WriteLine(late.Ask(ready: false));
        late.Finish();
    }
}
