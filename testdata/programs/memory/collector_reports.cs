// What the collector and the compiler say of their work, and the modes that change it.
// unstressed: it asks what the last collection did
using System;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime;
using System.Threading;

var kept = new object[] { new byte[200_000], GC.AllocateArray<byte>(300, pinned: true), new byte[50] };
GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
GC.Collect(0);
var full = GC.GetGCMemoryInfo(GCKind.FullBlocking);
var young = GC.GetGCMemoryInfo(GCKind.Ephemeral);
Console.WriteLine($"full: generation {full.Generation}, concurrent {full.Concurrent}, paused {full.PauseDurations[0] > TimeSpan.Zero}");
Console.WriteLine($"young comes later: {young.Index > full.Index}, generation {young.Generation}");
Console.WriteLine($"spaces {full.GenerationInfo.Length}, large {full.GenerationInfo[3].SizeAfterBytes >= 200_000}, pinned {full.GenerationInfo[4].SizeAfterBytes >= 300}");
Console.WriteLine($"parts add up: {full.GenerationInfo.ToArray().Sum(g => g.SizeAfterBytes) == full.HeapSizeBytes}");
Console.WriteLine($"gaps add up: {full.GenerationInfo.ToArray().Sum(g => g.FragmentationAfterBytes) == full.FragmentedBytes}");
Console.WriteLine($"committed {full.TotalCommittedBytes >= full.HeapSizeBytes}, promoted {full.PromotedBytes > 200_000}");
Console.WriteLine($"load {full.MemoryLoadBytes <= full.HighMemoryLoadThresholdBytes / 9 * 10 + 10}, share {full.PauseTimePercentage is >= 0 and <= 100}");
Console.WriteLine($"background: {GC.GetGCMemoryInfo(GCKind.Background).Index}");
GC.KeepAlive(kept);

GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
Console.WriteLine(GCSettings.LargeObjectHeapCompactionMode);
GC.Collect();
Console.WriteLine($"{GCSettings.LargeObjectHeapCompactionMode}, compacted {GC.GetGCMemoryInfo(GCKind.FullBlocking).Compacted}");

foreach (var mode in new[] { GCLatencyMode.LowLatency, GCLatencyMode.SustainedLowLatency, GCLatencyMode.Batch })
{
    GCSettings.LatencyMode = mode;
    Console.WriteLine(GCSettings.LatencyMode);
}

AppContext.SetData("GCHeapHardLimit", 1UL << 10);
try { GC.RefreshMemoryLimit(); } catch (InvalidOperationException) { Console.WriteLine("too low"); }
AppContext.SetData("GCHeapHardLimit", 300UL << 20);
GC.RefreshMemoryLimit();
Console.WriteLine($"{GC.GetGCMemoryInfo().TotalAvailableMemoryBytes} {GC.GetConfigurationVariables()["LOHThreshold"]}");
try { GC.KeepAlive(new byte[400 << 20]); } catch (OutOfMemoryException) { Console.WriteLine("past the new limit"); }

var method = new DynamicMethod("Long", typeof(void), null);
var il = method.GetILGenerator();
for (int i = 0; i < 5000; i++) il.Emit(OpCodes.Nop);
il.Emit(OpCodes.Ret);
var (methods, bytes, time) = (JitInfo.GetCompiledMethodCount(), JitInfo.GetCompiledILBytes(), JitInfo.GetCompilationTime());
long onThread = 0;
var thread = new Thread(() =>
{
    method.CreateDelegate<Action>()();
    onThread = JitInfo.GetCompiledILBytes(currentThread: true);
});
thread.Start();
thread.Join();
Console.WriteLine($"compiled: {JitInfo.GetCompiledMethodCount() > methods} {JitInfo.GetCompiledILBytes() > bytes + 5000} {JitInfo.GetCompilationTime() > time}");
Console.WriteLine($"on its thread: {onThread > 5000 && onThread < JitInfo.GetCompiledILBytes()}");

GC.TryStartNoGCRegion(1 << 20);
GC.Collect(0);
try { GC.EndNoGCRegion(); } catch (InvalidOperationException e) { Console.WriteLine(e.Message); }
