// Two SafeHandles own one block, and the second is finalized.
// finding: double-free
using System;
using System.Runtime.InteropServices;

sealed class Block : SafeHandle
{
    public Block(nint p) : base(0, true) => SetHandle(p);
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle()
    {
        Marshal.FreeHGlobal(handle); // <- here
        return true;
    }
}
static class Program
{
    static void Use() { using var a = new Block(Marshal.AllocHGlobal(8)); _ = new Block(a.DangerousGetHandle()); }
    static void Main() { Use(); GC.Collect(); GC.WaitForPendingFinalizers(); }
}
