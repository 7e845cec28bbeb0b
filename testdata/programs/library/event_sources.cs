// Listeners hear the program's sources, the class library's and the runtime's, with no setting.
using System;
using System.Buffers;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

int hidden = 0;
EventHandler<System.Runtime.ExceptionServices.FirstChanceExceptionEventArgs> count = (_, _) => hidden++;
AppDomain.CurrentDomain.FirstChanceException += count;

// This makes a source of the class library before anything can hear it.
ArrayPool<int>.Shared.Return(ArrayPool<int>.Shared.Rent(1));
var shop = new Shop();
Show("first sources", string.Join(' ', EventSource.GetSources().Select(s => s.Name).Take(2)));
Show("own source", $"{shop.Name} {shop.Guid} {shop.Settings} {shop.GetTrait("tier")} {shop.IsEnabled()}");

using (var listener = new Listener())
{
    Show("metrics", listener.Sources.ContainsKey("System.Diagnostics.Metrics"));
    listener.EnableEvents(shop, EventLevel.Informational);
    shop.Whispered();
    shop.Sold("tea", 2);
    var sold = listener.Await("Sold");
    Show("sold", $"{sold.PayloadNames[0]}={sold.Payload[0]} {sold.Payload[1]} {listener.Heard.Any(e => e.EventName == "Whispered")}");

    var activity = new Guid("00112233-4455-6677-8899-aabbccddeeff");
    EventSource.SetCurrentThreadActivityId(activity, out var before);
    Show("activity", $"{before == Guid.Empty} {EventSource.CurrentThreadActivityId == activity}");
    var other = new Thread(() => Show("another thread's activity", EventSource.CurrentThreadActivityId));
    other.Start();
    other.Join();

    using var named = new EventSource("Named-Source");
    listener.EnableEvents(named, EventLevel.Verbose);
    named.Write("Described", new { Size = 3 });
    Show("self-describing", $"{named.Guid} {listener.Await("Described").Payload[0]}");

    listener.Enable("System.Buffers.ArrayPoolEventSource", EventKeywords.All);
    ArrayPool<int>.Shared.Rent(5000);
    Show("rented", listener.Await("BufferRented", e => (int)e.Payload[1] == 8192).EventSource.Name);

    const long Collections = 0x1, Contention = 0x4000, Exceptions = 0x8000, Pool = 0x10000;
    listener.Enable("Microsoft-Windows-DotNETRuntime", (EventKeywords)(Collections | Contention | Exceptions | Pool));
    AppDomain.CurrentDomain.FirstChanceException -= count;
    Show("exceptions that were caught on the way", hidden);
    try { throw new FormatException("odd"); } catch (FormatException) { }
    var thrown = listener.Await("ExceptionThrown_V1", e => "odd".Equals(e.Payload[1]));
    Show("thrown", $"{thrown.Payload[0]} {thrown.Payload[3]:x} {thrown.Payload[4]} {thrown.OSThreadId == Environment.ProcessId}");
    Show("recent", (DateTime.UtcNow - thrown.TimeStamp).Duration() < TimeSpan.FromMinutes(2));
    GC.Collect();
    var start = listener.Await("GCStart_V2", e => (uint)e.Payload[2] == 1);
    Show("collected", $"{start.Payload[1]} {listener.Await("GCEnd_V1", e => e.Payload[0].Equals(start.Payload[0])).Payload[1]}");
    Show("heap", listener.Await("GCHeapStats_V2").Payload.Count);
    object gate = new();
    lock (gate)
    {
        new Thread(() => { lock (gate) { } }).Start();
        Show("contention", listener.Await("ContentionStart_V2", "ContentionStart").Payload.Count);
    }
    Task.Run(() => { });
    Show("pool", listener.Await("ThreadPoolWorkerThreadStart", "ThreadPoolWorkerThreadWait").Payload.Count);

    listener.EnableEvents(listener.Sources["System.Runtime"], EventLevel.Verbose, EventKeywords.All,
        new Dictionary<string, string> { ["EventCounterIntervalSec"] = "0.05" });
    foreach (string counter in new[] { "working-set", "assembly-count", "methods-jitted-count", "time-in-jit" })
        Show(counter, listener.Await("EventCounters", e => counter.Equals(((IDictionary<string, object>)e.Payload[0])["Name"])).EventName);
    Show("errors", listener.Heard.Count(e => e.EventId == 0));
}
Show("enabled afterwards", shop.IsEnabled());
GCHandle.Alloc(shop);

var measured = new SortedSet<string>(StringComparer.Ordinal);
using var meters = new MeterListener { InstrumentPublished = (instrument, l) => l.EnableMeasurementEvents(instrument) };
meters.SetMeasurementEventCallback<long>((instrument, _, _, _) => measured.Add(instrument.Name));
meters.SetMeasurementEventCallback<double>((instrument, _, _, _) => measured.Add(instrument.Name));
meters.Start();
meters.RecordObservableInstruments();
Show("meter", string.Join(' ', measured));

static void Show(string label, object value) => Console.WriteLine($"{label}: {value}");

[EventSource(Name = "Test-Shop")]
sealed class Shop() : EventSource(EventSourceSettings.ThrowOnEventWriteErrors, "tier", "gold")
{
    [Event(1)] public void Sold(string item, int count) => WriteEvent(1, item, count);
    [Event(2, Level = EventLevel.Verbose)] public void Whispered() => WriteEvent(2);

    protected override void Dispose(bool disposing)
    {
        if (disposing) Console.WriteLine("disposed of at the end");
        base.Dispose(disposing);
    }
}

sealed class Listener : EventListener
{
    public readonly ConcurrentDictionary<string, EventSource> Sources = new();
    public readonly ConcurrentQueue<EventWrittenEventArgs> Heard = new();

    protected override void OnEventSourceCreated(EventSource source) => Sources[source.Name] = source;
    protected override void OnEventWritten(EventWrittenEventArgs e) => Heard.Enqueue(e);

    public void Enable(string source, EventKeywords keywords) => EnableEvents(Sources[source], EventLevel.Verbose, keywords);
    public EventWrittenEventArgs Await(string name, Func<EventWrittenEventArgs, bool> fits) => Await(e => e.EventName == name && fits(e));
    public EventWrittenEventArgs Await(params string[] names) => Await(e => names.Contains(e.EventName));

    EventWrittenEventArgs Await(Func<EventWrittenEventArgs, bool> fits)
    {
        while (!Heard.Any(fits)) Thread.Sleep(5);
        return Heard.First(fits);
    }
}
