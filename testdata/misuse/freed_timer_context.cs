// Cancelling a timer frees its weak handle but leaves it in the wheel, which calls back with the handle.
// finding: use-after-free
using System;
using System.Runtime.InteropServices;

unsafe struct Alarm
{
    public delegate* unmanaged<nint, int, void> Callback;
    public nint Context;
    public int Period;
}

sealed unsafe class Watchdog(string name)
{
    GCHandle self;

    public Alarm Start(int period)
    {
        self = GCHandle.Alloc(this, GCHandleType.Weak);
        return new Alarm { Callback = &OnAlarm, Context = GCHandle.ToIntPtr(self), Period = period };
    }

    public void Cancel() => self.Free();

    void Bark(int tick) => Console.WriteLine($"{name} at {tick}");

    [UnmanagedCallersOnly]
    static void OnAlarm(nint context, int tick)
    {
        if (GCHandle.FromIntPtr(context).Target is Watchdog watchdog) // <- here
            watchdog.Bark(tick);
    }
}

static unsafe class Program
{
    static void Advance(Alarm* wheel, int alarms, int from, int to)
    {
        for (int tick = from; tick <= to; tick++)
            for (Alarm* alarm = wheel; alarm < wheel + alarms; alarm++)
                if (tick % alarm->Period == 0)
                    alarm->Callback(alarm->Context, tick);
    }

    static void Main()
    {
        Watchdog disk = new("disk"), link = new("link");
        Alarm* wheel = stackalloc Alarm[] { disk.Start(2), link.Start(3) };
        Advance(wheel, 2, 1, 4);
        link.Cancel();
        Advance(wheel, 2, 5, 8);
        disk.Cancel();
    }
}
