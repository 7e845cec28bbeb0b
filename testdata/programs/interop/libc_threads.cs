// What the system keeps for each thread, and signals that both the C library and the class library were asked about.
// exit: 141
// uncounted: a signal kills it
// libc: threads
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

static unsafe class Program
{
    const string C = "libc";
    [DllImport(C)] static extern int getpid();
    [DllImport(C)] static extern int gettid();
    [DllImport(C)] static extern int getpriority(int which, int who);
    [DllImport(C)] static extern int setpriority(int which, int who, int priority);
    [DllImport(C)] static extern int sched_getaffinity(int who, nint size, byte[] mask);
    [DllImport(C)] static extern int sched_setaffinity(int who, nint size, byte[] mask);
    [DllImport(C)] static extern int sched_getcpu();
    [DllImport(C)] static extern int clock_gettime(int clock, long[] time);
    [DllImport(C)] static extern int prctl(int option, nint a, nint b, nint c, nint d);
    [DllImport(C)] static extern nint signal(int number, nint handler);
    [DllImport(C)] static extern int system(string command);
    [DllImport(C)] static extern int pipe(int[] ends);
    [DllImport(C)] static extern int close(int fd);
    [DllImport(C)] static extern nint write(int fd, string text, nint size);

    const int Lowest = 19;

    static T OnNewThread<T>(Func<T> work)
    {
        T result = default;
        var thread = new Thread(() => result = work());
        thread.Start();
        thread.Join();
        return result;
    }

    // Waiting beside other threads gives this one every chance to wake up elsewhere.
    static bool StaysTrue(Func<bool> check) => Enumerable.Range(0, 20).All(_ =>
    {
        Task.WaitAll(Task.Delay(1), Task.Run(() => Thread.Sleep(1)));
        return check();
    });

    static string Shell(string line)
    {
        using var child = Process.Start(new ProcessStartInfo("sh", ["-c", line]) { RedirectStandardOutput = true });
        return child.StandardOutput.ReadToEnd().Trim();
    }

    static void Threads()
    {
        int usual = getpriority(0, 0);
        Console.WriteLine("own priority: " + StaysTrue(() =>
            OnNewThread(() => gettid() != getpid() && setpriority(0, gettid(), Lowest) == 0 && getpriority(0, 0) == Lowest) && getpriority(0, getpid()) == usual));
        Console.WriteLine("own processor: " + OnNewThread(() =>
        {
            byte[] mask = new byte[128], kept = new byte[128];
            int processor = sched_getcpu();
            mask[processor / 8] = (byte)(1 << processor % 8);
            return sched_setaffinity(0, mask.Length, mask) == 0 && StaysTrue(() => sched_getaffinity(0, kept.Length, kept) == 0 && kept.SequenceEqual(mask));
        }));
        const int ThreadClock = 3, SetNoNewPrivileges = 38, GetNoNewPrivileges = 39;
        long[] time = new long[2];
        (long, long) last = (0, 0);
        Console.WriteLine("own clock: " + OnNewThread(() => StaysTrue(() => clock_gettime(ThreadClock, time) == 0 && last.CompareTo(last = (time[0], time[1])) <= 0)));
        prctl(SetNoNewPrivileges, 1, 0, 0, 0);
        Console.WriteLine($"inherited: {StaysTrue(() => OnNewThread(() => prctl(GetNoNewPrivileges, 0, 0, 0, 0)) == 1)} {OnNewThread(() => Shell("grep NoNewPrivs /proc/self/status"))}");
    }

    static readonly SemaphoreSlim Handled = new(0);

    [UnmanagedCallersOnly]
    static void Handle(int number) => Handled.Release();

    static void Signals()
    {
        const int Hangup = 1, BrokenPipe = 13, Terminate = 15, Default = 0, Ignore = 1, Patience = 30_000;
        using var registered = new SemaphoreSlim(0);
        void Cancel(PosixSignalContext context) { context.Cancel = true; registered.Release(); }

        using (PosixSignalRegistration.Create(PosixSignal.SIGTERM, Cancel))
        {
            signal(Terminate, signal(Terminate, Ignore));
            Console.WriteLine($"restored: {system("kill $PPID")} {registered.Wait(Patience)}");
        }
        signal(Terminate, (nint)(delegate* unmanaged<int, void>)&Handle);
        for (int i = 0; i < 2; i++)
            Console.WriteLine($"handled: {system("kill $PPID")} {Handled.Wait(Patience)}");

        signal(Hangup, Ignore);
        Console.WriteLine($"ignored by a child: {system("kill -HUP $$")} {signal(Hangup, Default)} {system("kill -HUP $$")}");

        int[] ends = new int[2];
        Console.WriteLine($"broken pipe: {pipe(ends)} {close(ends[0])} {signal(BrokenPipe, Default)}");
        write(ends[1], "x", 1);
        Thread.Sleep(Patience);
    }

    static void Main()
    {
        Threads();
        Signals();
    }
}
