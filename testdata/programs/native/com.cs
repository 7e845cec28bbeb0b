// A library holds a managed object through ComWrappers, which lives for as long as that has a reference.
// library: com.c
using System;
using System.Collections;
using System.Runtime.InteropServices;
using System.Threading;

class Counter : ICustomQueryInterface
{
    public static readonly Guid Id = new(1, 0, 0, new byte[8]), Refused = new(2, 0, 0, new byte[8]);
    public int Total;

    public CustomQueryInterfaceResult GetInterface(ref Guid id, out nint pointer)
    {
        pointer = 0;
        return id == Refused ? CustomQueryInterfaceResult.Failed : CustomQueryInterfaceResult.NotHandled;
    }
}

unsafe class Wrappers : ComWrappers
{
    static readonly ComInterfaceEntry* entries = MakeEntries();

    [UnmanagedCallersOnly]
    static int Add(ComInterfaceDispatch* self, int n) => ComInterfaceDispatch.GetInstance<Counter>(self).Total += n;

    static ComInterfaceEntry* MakeEntries()
    {
        var methods = (nint*)NativeMemory.Alloc(4, 8);
        GetIUnknownImpl(out methods[0], out methods[1], out methods[2]);
        methods[3] = (nint)(delegate* unmanaged<ComInterfaceDispatch*, int, int>)&Add;
        var made = (ComInterfaceEntry*)NativeMemory.Alloc(2, (nuint)sizeof(ComInterfaceEntry));
        made[0] = new() { IID = Counter.Id, Vtable = (nint)methods };
        made[1] = new() { IID = Counter.Refused, Vtable = (nint)methods };
        return made;
    }

    protected override ComInterfaceEntry* ComputeVtables(object o, CreateComInterfaceFlags flags, out int count)
    {
        count = 2;
        return entries;
    }

    protected override object CreateObject(nint pointer, CreateObjectFlags flags) => new Version(1, 2);
    protected override void ReleaseObjects(IEnumerable objects) => throw new NotSupportedException();
}

static class Program
{
    [DllImport("com")] static extern int keep(nint unknown, in Guid id);
    [DllImport("com")] static extern int add(int n);
    [DllImport("com")] static extern uint count();
    [DllImport("com")] static extern uint drop();

    static readonly Wrappers wrappers = new();
    static WeakReference watched;

    // The object must be on no stack afterwards.
    static void OnOtherThread(Action work)
    {
        var thread = new Thread(() => work());
        thread.Start();
        thread.Join();
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static void HandOver()
    {
        var counter = new Counter();
        watched = new(counter);
        nint unknown = wrappers.GetOrCreateComInterfaceForObject(counter, CreateComInterfaceFlags.None);
        Console.WriteLine($"{keep(unknown, Guid.Empty):x} {keep(unknown, Counter.Refused):x} {keep(unknown, Counter.Id)} {count()}");
        Console.WriteLine($"{ComWrappers.TryGetObject(unknown, out object found)} {found == counter}");
        Console.WriteLine(wrappers.GetOrCreateObjectForComInstance(unknown, CreateObjectFlags.Unwrap) == counter);
        Console.WriteLine(wrappers.GetOrCreateObjectForComInstance(unknown, CreateObjectFlags.None));
        Marshal.Release(unknown);
    }

    static void Main()
    {
        OnOtherThread(HandOver);
        OnOtherThread(() => Console.WriteLine($"{watched.IsAlive} {add(2)} {add(3)} {count()} {drop()}"));
        Console.WriteLine(watched.IsAlive);
    }
}
