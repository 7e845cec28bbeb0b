// A program in all sorts of trouble. It obeys the lines of its input, and answers each when it has.
// The tests find a line by the name in its comment.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

PosixSignalRegistration registration = null;
Console.WriteLine("ready");
while (Console.ReadLine() is { } line) // reads
{
    switch (line)
    {
        case "deadlock": Locks.Tangle(); break;
        case "await": Waits.Begin(); break;
        case "leak": Leaks.Subscribe(1000); break;
        case "list": Leaks.Link(); break;
        case "queue": Work.Flood(); break;
        case "construct": Locks.Construct(); break;
        case "register":
            registration = PosixSignalRegistration.Create(PosixSignal.SIGQUIT, c => { c.Cancel = true; Console.WriteLine("heard"); });
            break;
        case "unregister": registration.Dispose(); break;
        case "spin": Work.Spin(); break;
        case "native": Locks.Start("native", () => Work.pause()); break; // native
    }
    Console.WriteLine("done");
}

class Account
{
    public readonly Lock Gate = new();
}

static class Locks
{
    static readonly object Ledger = new(), Journal = new();

    public static Thread Start(string name, Action body)
    {
        var thread = new Thread(() => body()) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }

    public static void Tangle()
    {
        var all = new Barrier(8);
        Start("payer", () =>
        {
            lock (Ledger)
            {
                all.SignalAndWait();
                lock (Journal) { } // payer
            }
        });
        Start("auditor", () =>
        {
            lock (Journal)
            {
                all.SignalAndWait();
                lock (Ledger) { } // auditor
            }
        });

        var account = new Account();
        var mutex = new Mutex();
        Start("gate", () =>
        {
            lock (account.Gate)
            {
                all.SignalAndWait();
                mutex.WaitOne(); // gate
            }
        });
        var entering = Start("type", () =>
        {
            lock (typeof(Account))
            {
                all.SignalAndWait();
                lock (account.Gate) // type
                {
                    lock (new Lock())
                    {
                        Console.WriteLine("never");
                    }
                }
            }
        });
        Start("joiner", () =>
        {
            mutex.WaitOne();
            all.SignalAndWait();
            entering.Join(); // joiner
        });

        // These two are no deadlock, since one will give up.
        object left = new(), right = new();
        Start("patient", () => { lock (left) { all.SignalAndWait(); Monitor.Enter(right); } });
        Start("impatient", () => { lock (right) { all.SignalAndWait(); Monitor.TryEnter(left, 3_600_000); } });
        Start("bystander", () => { all.SignalAndWait(); lock (typeof(Account)) { } });
    }

    // A static constructor that waits for a thread which needs its class.
    public static void Construct() => Start("constructor", () => Settings.Touch());

    static class Settings
    {
        static Settings() => Start("user", () => Touch()).Join();

        public static void Touch() { }
    }
}

static class Waits
{
    static readonly TaskCompletionSource<int> Answer = new();
    static readonly List<Task> Kept = [];
    static Task chicken, egg;

    public static void Begin()
    {
        Locks.Start("blocked", () => Serve().Wait());
        for (int i = 0; i < 3; i++) Kept.Add(Consume());
        var laid = new TaskCompletionSource();
        chicken = Chicken(laid.Task);
        egg = Egg();
        laid.SetResult();
        Kept.Add(Fetch(done: true));
        _ = Forgotten();
    }

    static async Task Serve()
    {
        await Task.Yield();
        await Task.WhenAll(Fetch(done: false), Task.Delay(1)); // serve
    }

    static async Task<int> Fetch(bool done)
    {
        await Task.Yield();
        return done ? 0 : await Answer.Task.ConfigureAwait(false); // fetch
    }

    static async IAsyncEnumerable<int> Produce()
    {
        yield return 1;
        await Task.Delay(Timeout.Infinite); // produce
    }

    [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder))]
    static async ValueTask Pooled()
    {
        await foreach (var item in Produce()) { } // pooled
    }

    static async Task Consume() => await Pooled(); // consume

    static async Task Chicken(Task laid)
    {
        await laid;
        await egg;
    }

    static async Task Egg() => await chicken;

    static async Task Forgotten() => await new TaskCompletionSource().Task; // forgotten
}

class Subscriber
{
    readonly byte[] buffer = new byte[1000];

    public void OnChanged(object sender, EventArgs e) => buffer[0]++;
}

class Link
{
    public Link Next;
    public (int Number, Payload Value) Entry;
}

class Payload;

class Extra;

static class Leaks
{
    public static event EventHandler Changed;
    static Link head;
    static readonly ConditionalWeakTable<Link, Extra> extras = new();

    public static void Subscribe(int count)
    {
        for (int i = 0; i < count; i++) Changed += new Subscriber().OnChanged;
    }

    public static void Link()
    {
        head = new Link { Entry = (0, new Payload()) };
        for (int i = 1; i < 50_000; i++) head = new Link { Next = head };
        extras.Add(head, new Extra());
    }
}

static class Work
{
    [DllImport("libc")]
    public static extern int pause();

    public static void Flood()
    {
        ThreadPool.SetMinThreads(1, 1);
        ThreadPool.SetMaxThreads(1, 1);
        var queued = new ManualResetEventSlim();
        ThreadPool.QueueUserWorkItem(_ =>
        {
            for (int i = 0; i < 7; i++) ThreadPool.QueueUserWorkItem(_ => { }, 0, preferLocal: true);
            queued.Set();
            Thread.Sleep(Timeout.Infinite);
        });
        queued.Wait();
        for (int i = 0; i < 100; i++) ThreadPool.QueueUserWorkItem(_ => { });
        for (int i = 0; i < 5; i++)
        {
            try { throw new InvalidOperationException(); } catch (InvalidOperationException) { }
        }
    }

    // Emitted code comes and goes meanwhile, so that samples outlast their code.
    public static void Spin() => Locks.Start("spinner", () =>
    {
        while (true)
        {
            var method = new DynamicMethod("Passing", typeof(int), []);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldc_I4, 5_000_000);
            il.Emit(OpCodes.Ret);
            Burn(method.CreateDelegate<Func<int>>()());
            GC.Collect();
        }
    });

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Burn(int count)
    {
        long sum = 1;
        for (int i = 0; i < count; i++) sum = sum * 31 + i; // burn
        return sum;
    }
}
