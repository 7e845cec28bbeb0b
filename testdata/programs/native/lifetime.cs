// A library's signal handlers beside the program's, errno at a first call, and the order of destructors at the end.
// library: lifetime.c
using System;
using System.Runtime.InteropServices;
using System.Threading;

static class Program
{
    const string Library = "lifetime";
    const int HangUp = 1;

    [DllImport(Library)] static extern void nothing();
    [DllImport(Library)] static extern void say_at_exit();
    [DllImport(Library)] static extern void say_when_thread_ends();
    [DllImport(Library)] static extern void count_signals(int number);
    [DllImport(Library)] static extern int send_and_await(int number);
    [DllImport(Library)] static extern bool is_interrupted();

    // Busy threads make it unlikely that the main one is still on the process's first.
    static void Wander()
    {
        for (int i = 0; i < 20; i++)
        {
            var other = new Thread(() => Thread.SpinWait(20000));
            other.Start();
            Thread.Sleep(1);
            other.Join();
        }
    }

    static void Main()
    {
        Wander();
        Marshal.SetLastSystemError(77);
        nothing();
        Console.WriteLine(Marshal.GetLastSystemError());

        count_signals(HangUp);
        using var heard = new ManualResetEventSlim();
        using (PosixSignalRegistration.Create(PosixSignal.SIGHUP, _ => heard.Set()))
            Console.WriteLine($"{send_and_await(HangUp)} {heard.Wait(10000)}");
        Console.WriteLine(send_and_await(HangUp));
        Console.WriteLine(is_interrupted());

        // Only the thread that ends the process destroys its variables.
        using var isReady = new ManualResetEventSlim();
        new Thread(() => { say_when_thread_ends(); isReady.Set(); Thread.Sleep(Timeout.Infinite); }) { IsBackground = true }.Start();
        isReady.Wait();
        say_at_exit();
        say_when_thread_ends();
    }
}
