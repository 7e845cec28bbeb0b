// Callbacks find their objects through handles kept in native memory, whose slots are freed and used again.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

unsafe struct Subscription
{
    public Subscription* Next;
    public delegate* unmanaged[Cdecl]<void*, byte*, int, void> Notify;
    public void* Context;
}

static unsafe class Bus
{
    static Subscription* first;

    public static void Subscribe(object listener, GCHandleType strength)
    {
        var subscription = (Subscription*)NativeMemory.Alloc((nuint)sizeof(Subscription));
        *subscription = new Subscription { Next = first, Notify = &Append, Context = (void*)(nint)GCHandle.Alloc(listener, strength) };
        first = subscription;
    }

    public static void Retarget(object listener)
    {
        GCHandle handle = GCHandle.FromIntPtr((nint)first->Context);
        handle.Target = listener;
    }

    public static void Publish(ReadOnlySpan<byte> message)
    {
        fixed (byte* bytes = message)
            for (Subscription* at = first; at != null; at = at->Next)
                at->Notify(at->Context, bytes, message.Length);
    }

    public static void Clear()
    {
        while (first != null)
        {
            Subscription gone = *first;
            NativeMemory.Free(first);
            GCHandle.FromIntPtr((nint)gone.Context).Free();
            first = gone.Next;
        }
    }

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    static void Append(void* context, byte* bytes, int length)
    {
        GC.Collect();
        if (GCHandle.FromIntPtr((nint)context).Target is StringBuilder log)
            log.Append(Encoding.UTF8.GetString(bytes, length));
    }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void SubscribeAndForget() => Bus.Subscribe(new StringBuilder(), GCHandleType.Weak);

    static void Main()
    {
        for (int round = 0; round < 3; round++)
        {
            StringBuilder audit = new(), screen = new();
            SubscribeAndForget();
            Bus.Subscribe(audit, GCHandleType.WeakTrackResurrection);
            Bus.Subscribe(screen, GCHandleType.Normal);
            Bus.Publish(Encoding.UTF8.GetBytes($"open {round};"));
            Bus.Retarget(audit);
            Bus.Publish("close;"u8);
            Bus.Clear();
            Console.WriteLine($"{audit} {screen}");
        }
    }
}
