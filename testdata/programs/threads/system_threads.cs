// What the system sees of threads, what a SynchronizationContext hears of their waits, and how they end.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using System.Threading.Tasks;

string processName = File.ReadAllText("/proc/self/comm");
Thread.CurrentThread.Name = "main one";
Show("the main thread leaves the process's name", File.ReadAllText("/proc/self/comm") == processName);
Show("the main thread's id is the process's", SystemId() == Environment.ProcessId && OwnId() == Environment.ProcessId);
Run("a name of more than fifteen bytes", () => Show("long", OwnName()));
Run(null, () =>
{
    Thread.CurrentThread.Name = "héllo";
    Show("own", OwnName());
    Thread.CurrentThread.Name = "again";
    Show("renamed", OwnName());
    int id = SystemId();
    Thread.Sleep(5);
    Show("id", id == OwnId() && id == SystemId() && id != Environment.ProcessId);
    Show("listed", Process.GetCurrentProcess().Threads.Cast<ProcessThread>().Any(t => t.Id == id));
});
using var go = new ManualResetEvent(false);
var sleeper = new Thread(() => { go.WaitOne(); Show("named while asleep", OwnName()); });
sleeper.Start();
while (sleeper.ThreadState != System.Threading.ThreadState.WaitSleepJoin) Thread.Sleep(1);
sleeper.Name = "sleeper";
while (!AllNames().Contains("sleeper")) Thread.Sleep(1);
go.Set();
sleeper.Join();
var pooled = new TaskCompletionSource<string>();
ThreadPool.QueueUserWorkItem(_ => pooled.SetResult(OwnName()));
Show("pool", pooled.Task.Result);

Show("a joined thread has ended", Enumerable.Range(0, 100).All(_ =>
{
    var thread = Run(null, () => { });
    return thread.Join(0) && thread.Join(1) && !thread.IsAlive;
}));
Thread.CurrentThread.Interrupt();
Show("joining an ended thread is no wait", sleeper.Join(10));
Fails("the interruption is kept", () => Thread.Sleep(1));
Fails("priority of the dead", () => sleeper.Priority = ThreadPriority.Lowest);
foreach (int turns in new[] { int.MinValue, int.MinValue + 1, -1, 0, 1 }) Thread.SpinWait(turns);

object orphan = new();
Run(null, () => Monitor.Enter(orphan));
Run(null, () => Show("a monitor whose owner has ended", $"{Monitor.IsEntered(orphan)} {Monitor.TryEnter(orphan)}"));
Environment.SetEnvironmentVariable("KEY", "a=b");
Show("a name with an equals sign", Environment.GetEnvironmentVariable("KEY=a"));

int highest = 0;
for (int round = 0; round < 10; round++)
{
    highest = Math.Max(highest, MakeThreads());
    GC.Collect();
    GC.WaitForPendingFinalizers();
}
Show("ids are used again", highest < 400);

var context = new Counting();
SynchronizationContext.SetSynchronizationContext(context);
object gate = new();
lock (gate) Heard("Wait that times out", () => Monitor.Wait(gate, 1));
lock (gate)
{
    new Thread(() => { lock (gate) Monitor.Pulse(gate); }).Start();
    Heard("Wait", () => Monitor.Wait(gate));
}
using var entered = new ManualResetEventSlim();
go.Reset();
var holder = new Thread(() => { lock (gate) { entered.Set(); go.WaitOne(); } });
holder.Start();
while (!entered.IsSet) Thread.Sleep(1);
Heard("TryEnter", () => Monitor.TryEnter(gate, 200));
Heard("Join that times out", () => holder.Join(1));
Heard("Sleep", () => { Thread.Sleep(1); return true; });
Heard("finalizers", () => { Finalizable.Drop(); GC.Collect(); GC.WaitForPendingFinalizers(); return true; });
context.Before = () => go.Set();
Heard("Join", () => holder.Join(-1));
Heard("Join of an ended thread", () => holder.Join(-1));
SynchronizationContext.SetSynchronizationContext(null);

AppDomain.CurrentDomain.ProcessExit += (_, _) =>
{
    Show("the finalizer's thread", $"{OwnName()} {Thread.CurrentThread.Priority}");
    var second = new Thread(() => Environment.Exit(0));
    second.Start();
    Show("a second exit waits for the handlers", !second.Join(50));
};
var main = Thread.CurrentThread;
new Thread(() =>
{
    while (main.IsAlive) Thread.Sleep(1);
    Show("after Main", main.ThreadState);
}).Start();

void Heard(string label, Func<bool> wait)
{
    context.Waits = 0;
    bool result = wait();
    Show(label, $"{result}, heard {context.Waits > 0}");
}

static int MakeThreads() => Enumerable.Range(0, 100).Max(_ => new Thread(() => { }).ManagedThreadId);
static string OwnName() => File.ReadAllText("/proc/thread-self/comm").TrimEnd('\n');
static int OwnId() => int.Parse(File.ReadAllText("/proc/thread-self/stat").Split(' ')[0]);
static int SystemId() => (int)(ulong)typeof(Thread).GetProperty("CurrentOSThreadId", BindingFlags.NonPublic | BindingFlags.Static).GetValue(null);
static string[] AllNames() => Directory.GetDirectories("/proc/self/task").Select(task =>
{
    try { return File.ReadAllText(task + "/comm").TrimEnd('\n'); }
    catch (IOException) { return ""; }
}).ToArray();

static Thread Run(string name, Action body)
{
    var thread = new Thread(() => body()) { Name = name };
    thread.Start();
    thread.Join();
    return thread;
}

static void Show(string label, object value) => Console.WriteLine($"{label}: {value}");

static void Fails(string label, Action action)
{
    try { action(); Show(label, "no exception"); }
    catch (Exception e) { Show(label, e.GetType().Name); }
}

class Finalizable
{
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static void Drop() => new Finalizable();
    ~Finalizable() => Thread.Sleep(20);
}

// As a message loop does, it waits for a handle of its own too.
class Counting : SynchronizationContext
{
    readonly ManualResetEvent messages = new(false);
    public int Waits;
    public Action Before;
    public Counting() => SetWaitNotificationRequired();

    public override int Wait(IntPtr[] handles, bool all, int milliseconds)
    {
        Waits++;
        Before?.Invoke();
        return base.Wait([.. handles, messages.SafeWaitHandle.DangerousGetHandle()], false, milliseconds);
    }
}
