// Memory pressure brings collections on, and a no-GC region holds them off.
// unstressed: it counts collections, and holds them off
using System;
using System.Runtime;

Console.WriteLine($"latency: {GCSettings.LatencyMode}");

int before = GC.CollectionCount(2);
for (int i = 0; i < 200 && GC.CollectionCount(2) == before; i++)
{
    GC.AddMemoryPressure(1 << 20);
    System.Threading.Thread.Sleep(1);
}
Console.WriteLine($"pressure collects: {GC.CollectionCount(2) > before}");

Console.WriteLine($"started: {GC.TryStartNoGCRegion(60_000_000)}, latency: {GCSettings.LatencyMode}");
before = GC.CollectionCount(0);
for (int i = 0; i < 2_000; i++) GC.KeepAlive(new byte[20_000]);
bool collected = GC.CollectionCount(0) != before;
GC.EndNoGCRegion();
Console.WriteLine($"collected within: {collected}, latency: {GCSettings.LatencyMode}");

Attempt("ended twice", GC.EndNoGCRegion);
GC.TryStartNoGCRegion(1_000_000);
GC.Collect();
Attempt("ended after a collection", GC.EndNoGCRegion);

static void Attempt(string label, Action action)
{
    try { action(); Console.WriteLine($"{label}: allowed"); }
    catch (InvalidOperationException) { Console.WriteLine($"{label}: refused"); }
}
