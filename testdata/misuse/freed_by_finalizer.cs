// Keeps a SafeHandle's raw value but not the SafeHandle, whose finalizer frees the block.
// finding: use-after-free
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class TableHandle : SafeHandle
{
    public TableHandle(int size) : base(0, ownsHandle: true) => SetHandle(Marshal.AllocHGlobal(size));

    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle()
    {
        Marshal.FreeHGlobal(handle);
        return true;
    }
}

sealed unsafe class Gamma(nint table)
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Gamma Create()
    {
        var owner = new TableHandle(256);
        var levels = (byte*)owner.DangerousGetHandle();
        for (int i = 0; i < 256; i++)
            levels[i] = (byte)(i * i / 255);
        GC.KeepAlive(owner);
        return new Gamma((nint)levels);
    }

    public void Apply(Span<byte> pixels)
    {
        foreach (ref byte pixel in pixels)
            pixel = ((byte*)table)[pixel]; // <- here
    }
}

static class Program
{
    static void Main()
    {
        Gamma gamma = Gamma.Create();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        byte[] pixels = [0, 64, 128, 255];
        gamma.Apply(pixels);
        Console.WriteLine(pixels.Length);
    }
}
