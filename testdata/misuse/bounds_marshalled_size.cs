// Sizes a native copy of a struct by its managed size, although marshalling widens each bool to four bytes.
// finding: out-of-bounds
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Sequential)]
struct Timeouts
{
    public int Read, Write;
}

[StructLayout(LayoutKind.Sequential)]
struct LineSettings
{
    public int Baud;
    public bool Parity, FlowControl, Echo;
}

sealed class NativeCopy<T> : IDisposable where T : struct
{
    readonly nint address = Marshal.AllocHGlobal(Unsafe.SizeOf<T>());

    public T Value
    {
        get => Marshal.PtrToStructure<T>(address);
        set
        {
            Marshal.StructureToPtr(value, address, fDeleteOld: false); // <- here
        }
    }

    public void Dispose() => Marshal.FreeHGlobal(address);
}

static class Program
{
    static void Main()
    {
        using var timeouts = new NativeCopy<Timeouts> { Value = new Timeouts { Read = 50, Write = 200 } };
        Console.WriteLine(timeouts.Value.Write);

        using var line = new NativeCopy<LineSettings> { Value = new LineSettings { Baud = 9600, Echo = true } };
        Console.WriteLine(line.Value.Baud);
    }
}
