// Calls a collected delegate's pointer from a worker thread.
// finding: dangling-function
using System;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

delegate void Notify(int v);
sealed class Listener { public int Seen; public void On(int v) => Seen += v; }
static unsafe class Program
{
    static Listener listener = new(); static nint slot;
    static void Fire() => ((delegate* unmanaged<int, void>)slot)(1); // <- here
    static void Main()
    {
        Notify n = listener.On; slot = Marshal.GetFunctionPointerForDelegate(n);
        GC.Collect(); GC.WaitForPendingFinalizers();
        Task.Run(Fire).Wait();
    }
}
