// Collections that the program does not wait for free what a blocking one would.
// concurrent: what is dead stays dead
using System;
using System.Runtime.CompilerServices;
using System.Threading;

var table = new ConditionalWeakTable<object, object>();
object key = new(), other = new();
WeakReference removed = null, ring = null, owner = null, ownerTracked = null;
Link busy = null;
object[] held = null;

Apart(() =>
{
    object value = new();
    table.Add(key, value);
    removed = new(value);

    // The ring's first link is copied to just after the object that is stored to all the time.
    busy = new Link { Second = new Link() };
    ((Link)busy.Second).First = new Link { First = busy.Second };
    ring = new(busy.Second);

    var heavy = new Heavy();
    for (int i = 0; i < 200_000; i++) heavy.Chain = new Link { First = heavy.Chain };
    var resourceOwner = new Link { First = new Resource() };
    (owner, ownerTracked, held) = (new(resourceOwner), new(resourceOwner, trackResurrection: true), [heavy, resourceOwner]);
});
GC.Collect();
Apart(() =>
{
    table.Remove(key);
    busy.Second = null;
    held = null;
});

// No finalizer can see the owner, so it must be gone for good by the time that its resource may be finalized.
Console.WriteLine($"owner died: {Dies(owner)}, and can still be had: {ownerTracked.IsAlive}");
Console.WriteLine($"removed value died: {Dies(removed)}");
Console.WriteLine($"ring died: {Dies(ring)}");

int before = GC.CollectionCount(2);
for (int i = 0; i < 5000 && GC.CollectionCount(2) == before; i++)
{
    held = [new byte[80_000], new byte[100_000]];
    GC.Collect(0);
}
Console.WriteLine($"young collections led to a full one: {GC.CollectionCount(2) > before}");
GC.KeepAlive(table);

bool Dies(WeakReference reference)
{
    bool isAlive = true;
    for (int tries = 0; isAlive && tries < 2000; tries++)
    {
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        Apart(() =>
        {
            busy.First = other;
            isAlive = reference.IsAlive;
        });
    }
    return !isAlive;
}

// A thread that has ended leaves no reference on any stack.
static void Apart(ThreadStart run)
{
    var thread = new Thread(run);
    thread.Start();
    thread.Join();
}

sealed class Link { public object First, Second; }

sealed class Resource { ~Resource() { } }

sealed class Heavy
{
    public Link Chain;
    ~Heavy() { }
}
