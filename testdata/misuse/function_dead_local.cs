// The delegate's variable is still in scope, but is never read again.
// finding: dangling-function
using System;
using System.Runtime.InteropServices;

delegate void Notify(int v);
static unsafe class Program
{
    static void Main()
    {
        int seen = 0;
        Notify n = v => seen += v; nint slot = Marshal.GetFunctionPointerForDelegate(n);
        GC.Collect(); GC.WaitForPendingFinalizers();
        ((delegate* unmanaged<int, void>)slot)(1); // <- here
    }
}
