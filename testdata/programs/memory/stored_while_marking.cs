// An old object stays alive if its only reference is stored, during a background collection, where that has already looked.
// unstressed: it needs a collection that is slow to end
using System;
using System.Threading;

// A list cannot be marked in a hurry.
Link ballast = null;
for (int i = 0; i < 1_000_000; i++) ballast = new Link { Next = ballast };
var scattered = new object[2000 * 16];
int lost = 0;
for (int round = 0; round < 4; round++)
{
    WeakReference weak = null;
    Link holder = null;
    Apart(() => weak = new WeakReference(holder = new Link()));
    GC.Collect();
    long before = GC.GetGCMemoryInfo(GCKind.Background).Index;
    holder = new Link();
    GC.Collect(2, GCCollectionMode.Forced, blocking: false);
    Apart(() =>
    {
        // After so many cards the write barrier looks at what is stored.
        for (int i = 0; i < scattered.Length; i += 16) scattered[i] = scattered;
        holder.Next = (Link)weak.Target;
    });
    for (int waits = 0; waits < 200 && GC.GetGCMemoryInfo(GCKind.Background).Index == before; waits++) Thread.Sleep(5);
    if (holder.Next != weak.Target) lost++;
}
Console.WriteLine($"lost: {lost}");
GC.KeepAlive(ballast);

// A thread that has ended leaves no reference on any stack.
static void Apart(ThreadStart run)
{
    var thread = new Thread(run);
    thread.Start();
    thread.Join();
}

sealed class Link { public Link Next; }
