// What a collection means is the same when the program asks for none, and the old objects are collected beside it.
// concurrent: finalizers, weak and dependent handles, and unloading
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

// So much stays alive that no marking is over in one pause.
object[] ballast = [.. Enumerable.Range(0, 60_000).Select(i => new int[] { i })];
var window = new byte[4000][];
var table = new ConditionalWeakTable<object, object>();
var pinnedArray = new byte[16];
var pin = GCHandle.Alloc(pinnedArray, GCHandleType.Pinned);
nint address = pin.AddrOfPinnedObject();

object key = new();
WeakReference keptByKey = Chain(table, key, 50);
Case.Make(table);
Churn(() => GC.GetGeneration(key) > 0);
Case.Held = null;

Churn(() => Phoenix.Risen is not null && Critical.Order.Count == 2 && !Case.OfDeadKey.IsAlive && !Case.Emitted.IsAlive);
Console.WriteLine($"finalized in order: {string.Join(", ", Critical.Order)}");
Console.WriteLine($"risen with its data: {RisenSum()}");
Console.WriteLine($"short and long reference: {Case.Short.IsAlive} {Case.Long.IsAlive}");
Phoenix.Risen = null;
Churn(() => !Case.Long.IsAlive);
Console.WriteLine($"kept through a chain of keys: {keptByKey.IsAlive}");
Console.WriteLine($"pinned object stayed: {pin.AddrOfPinnedObject() == address}");
Console.WriteLine($"ballast: {ballast.Sum(o => (long)((int[])o)[0])}");
GC.KeepAlive(key);
GC.KeepAlive(table);

// Arrays live a while and then die, which is what makes the old generation grow.
void Churn(Func<bool> isDone)
{
    for (int round = 0; !OnOtherThread(isDone); round++)
    {
        for (int i = 0; i < window.Length; i++) window[i] = new byte[i % 100 == 0 ? 100_000 : 500];
        GC.WaitForPendingFinalizers();
        if (round == 5000) throw new TimeoutException();
    }
}

// A thread that has ended leaves no reference on any stack.
static T OnOtherThread<T>(Func<T> run)
{
    T result = default;
    var thread = new Thread(() => result = run());
    thread.Start();
    thread.Join();
    return result;
}

static long RisenSum() => OnOtherThread(() => Phoenix.Risen.Data.Sum(part => (long)part[0]));

static WeakReference Chain(ConditionalWeakTable<object, object> table, object key, int length) => OnOtherThread(() =>
{
    object[] links = [key, .. Enumerable.Range(0, length).Select(_ => new object())];
    for (int i = length - 1; i >= 0; i--) table.Add(links[i], new[] { links[i + 1] });
    return new WeakReference(links[^1]);
});

static class Case
{
    public static object[] Held;
    public static WeakReference Short, Long, OfDeadKey, Emitted;

    public static void Make(ConditionalWeakTable<object, object> table)
    {
        var thread = new Thread(() =>
        {
            var phoenix = new Phoenix();
            object key = new(), value = new[] { key };
            table.Add(key, value);
            Type type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Brief"), AssemblyBuilderAccess.RunAndCollect)
                .DefineDynamicModule("Brief").DefineType("Thing", TypeAttributes.Public).CreateType();
            Held = [new Critical(), new Ordinary(), phoenix, key, Activator.CreateInstance(type)];
            (Short, Long, OfDeadKey, Emitted) = (new(phoenix), new(phoenix, trackResurrection: true), new(value), new(type, true));
        });
        thread.Start();
        thread.Join();
    }
}

// It keeps so much that what its finalizer needs cannot be marked in one pause either.
sealed class Phoenix
{
    public static volatile Phoenix Risen;
    public readonly int[][] Data = [.. Enumerable.Range(0, 60_000).Select(i => new[] { i })];
    ~Phoenix() => Risen = this;
}

sealed class Critical : System.Runtime.ConstrainedExecution.CriticalFinalizerObject
{
    public static readonly List<string> Order = [];
    ~Critical() => Order.Add("critical");
}

sealed class Ordinary
{
    ~Ordinary() => Critical.Order.Add("ordinary");
}
