// A program can wait for a full collection to approach and to end, and can start one that it does not wait for.
// unstressed: it waits for no collection to come
using System;
using System.Linq;
using System.Runtime;
using System.Threading;

Console.WriteLine($"not registered: {GC.WaitForFullGCApproach(0)} {GC.WaitForFullGCComplete(0)}");
GCSettings.LatencyMode = GCLatencyMode.Batch;
GC.RegisterForFullGCNotification(30, 30);
Console.WriteLine($"nothing yet: {GC.WaitForFullGCApproach(0)} {GC.WaitForFullGCComplete(10)}");

var window = new byte[300][];
int made = 0;
while (GC.WaitForFullGCApproach(0) != GCNotificationStatus.Succeeded) window[made++ % window.Length] = new byte[100_000];
int before = GC.CollectionCount(2);
GC.Collect();
Console.WriteLine($"complete: {GC.WaitForFullGCComplete(5000)}, counted: {GC.CollectionCount(2) > before}");

var waiter = new Thread(() => Console.WriteLine($"while waiting: {GC.WaitForFullGCApproach()}"));
waiter.Start();
while (waiter.IsAlive && !waiter.Join(300)) GC.CancelFullGCNotification();
Console.WriteLine($"canceled: {GC.WaitForFullGCApproach(0)}");

GCSettings.LatencyMode = GCLatencyMode.Interactive;
object[] live = [.. Enumerable.Range(0, 1_000_000).Select(i => new object())];
long last = GC.GetGCMemoryInfo(GCKind.Background).Index;
while (GC.GetGCMemoryInfo(GCKind.Background).Index == last)
{
    GC.Collect(2, GCCollectionMode.Forced, blocking: false);
    Thread.Sleep(20);
}
GCMemoryInfo info = GC.GetGCMemoryInfo(GCKind.Background);
Console.WriteLine($"in the background: generation {info.Generation}, concurrent {info.Concurrent}, compacted {info.Compacted}");
Console.WriteLine($"two pauses: {info.PauseDurations[0] > TimeSpan.Zero} {info.PauseDurations[1] > TimeSpan.Zero}");
Console.WriteLine($"has the live objects: {info.HeapSizeBytes > 32_000_000}");
GC.KeepAlive(live);
