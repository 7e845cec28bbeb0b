// A local of a thread that waits keeps alive the new object that another thread stores in it.
using System;
using System.Threading;

unsafe
{
    string local = null;
    nint address = (nint)(&local);
    var writer = new Thread(() =>
    {
        for (int round = 0; round < 3; round++)
        {
            Thread.Sleep(20);
            GC.Collect(0);
        }
        Store(address);
        for (int round = 0; round < 3; round++)
        {
            GC.Collect(0);
            for (int i = 0; i < 5000; i++) _ = new string('x', 10).GetHashCode();
        }
    });
    writer.Start();
    writer.Join();
    Console.WriteLine(local);
}

// Its own thread ends, so that the local is the only reference.
static unsafe void Store(nint address)
{
    var thread = new Thread(() => *(string*)address = new string('v', 10));
    thread.Start();
    thread.Join();
}
