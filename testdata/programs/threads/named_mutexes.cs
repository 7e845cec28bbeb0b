// Named mutexes: their names and files, and what other processes make of them.
using System;
using System.Diagnostics;
using System.IO;
using System.Threading;

if (args.Length > 0)
{
    // A peer does what each line of its input says.
    using var shared = new Mutex(false, args[0], out bool isNew);
    Console.WriteLine(isNew);
    while (Console.ReadLine() is { } order)
        Console.WriteLine(Outcome(() =>
        {
            if (order != "release") return shared.WaitOne(int.Parse(order));
            shared.ReleaseMutex();
            return "released";
        }));
    return;
}

string id = Guid.NewGuid().ToString("N"), name = @"Global\" + id, file = "/tmp/.dotnet/shm/global/" + id;
Show("missing", () => Mutex.OpenExisting(name));
using (var mutex = new Mutex(true, name))
{
    Show("file", () => File.GetUnixFileMode(file));
    using var peer = Process.Start(new ProcessStartInfo(Environment.ProcessPath, [typeof(Program).Assembly.Location, name])
        { RedirectStandardInput = true, RedirectStandardOutput = true });
    string Ask(string order) { peer.StandardInput.WriteLine(order); return peer.StandardOutput.ReadLine(); }
    Show("new for the peer", peer.StandardOutput.ReadLine);
    Show("held here", () => Ask("0") + " " + Ask("5") + " " + Ask("release"));
    mutex.WaitOne();
    mutex.ReleaseMutex();
    Show("held twice", () => Ask("0"));
    peer.StandardInput.WriteLine("-1");
    mutex.ReleaseMutex();
    Show("handed over", peer.StandardOutput.ReadLine);
    Show("held there", () => mutex.WaitOne(5));
    peer.StandardInput.WriteLine("release");
    Show("handed back", () => mutex.WaitOne() + " " + peer.StandardOutput.ReadLine());
    mutex.ReleaseMutex();

    var owner = new Thread(() => mutex.WaitOne());
    owner.Start();
    owner.Join();
    Show("a thread has ended with it", () => Ask("-1"));
    peer.Kill();
    Show("a process has died with it", () => mutex.WaitOne());
    mutex.ReleaseMutex();
    Show("and it works again", () => mutex.WaitOne(0));
    mutex.ReleaseMutex();
    peer.WaitForExit();

    using var other = new ManualResetEvent(true);
    Show("among others", () => WaitHandle.WaitAny([other, mutex]));
    Show("alone in a list", () => WaitHandle.WaitAll([mutex]));
    Show("signal and wait", () => WaitHandle.SignalAndWait(mutex, other));
    Show("another scope", () => Mutex.TryOpenExisting(id, out _));
}
Show("file is left", () => File.Exists(file));

using (new Mutex(false, id))
{
    Show("the local prefix", () => { using var same = Mutex.OpenExisting(@"Local\" + id); return true; });
    Show("the user's own", () => { using var own = new Mutex(false, id, new NamedWaitHandleOptions(), out bool isNew); return isNew; });
}
foreach (string bad in new[] { @"Global\", "a/b", @"global\a", new string('x', 256), new string('é', 128) })
    Show("bad name", () => new Mutex(false, bad));
Show("longest name", () => { using var longest = new Mutex(false, id.PadRight(255, 'x')); return true; });

static void Show(string label, Func<object> probe) => Console.WriteLine($"{label}: {Outcome(probe)}");

static object Outcome(Func<object> probe)
{
    try { return probe(); }
    catch (Exception e) { return e.GetType().Name; }
}
