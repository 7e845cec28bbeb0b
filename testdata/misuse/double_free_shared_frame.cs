// A frame is queued for two workers with one reference, and a count that has passed zero frees it again.
// finding: double-free
using System;
using System.Runtime.InteropServices;
using System.Threading;

sealed unsafe class Frame
{
    const int Samples = 64;
    readonly float* samples = (float*)NativeMemory.AlignedAlloc(Samples * sizeof(float), 32);
    int references = 1;

    public Frame(float level) => new Span<float>(samples, Samples).Fill(level);

    public float Peak => samples[Samples - 1];

    public Frame Retain()
    {
        Interlocked.Increment(ref references);
        return this;
    }

    public void Release()
    {
        if (Interlocked.Decrement(ref references) <= 0)
            NativeMemory.AlignedFree(samples); // <- here
    }
}

static class Program
{
    static void Deliver(Frame frame, bool muted)
    {
        var worker = new Thread(() =>
        {
            if (!muted)
                Console.WriteLine(frame.Peak);
            frame.Release();
        });
        worker.Start();
        worker.Join();
    }

    static void Main()
    {
        var first = new Frame(0.25f);
        Deliver(first.Retain(), muted: false);
        Deliver(first, muted: true);

        var second = new Frame(0.5f);
        Deliver(second, muted: false);
        Deliver(second, muted: true);
    }
}
