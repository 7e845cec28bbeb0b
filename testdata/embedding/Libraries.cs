using System;
using System.IO;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

public static unsafe class Libraries
{
    [DllImport("counter")] public static extern int count_own();
    [DllImport("counter")] public static extern void stop_asking();
    [DllImport("counter")] public static extern void await_answer(int answer);
    [DllImport("counter")] public static extern void wait_inside();
    [DllImport("counter")] public static extern void await_waiter();
    [DllImport("counter")] public static extern void release_waiter();
    [DllImport("counter")] static extern void start_asking(delegate* unmanaged<int> callback);
    [DllImport("counter")] static extern int call(delegate* unmanaged<int> callback);
    [DllImport("counter")] static extern int take(void* block);
    [DllImport("counter")] static extern int read_at(int* address);
    [DllImport("counter")] static extern SafeFileHandle pipe_with(byte value);
    [DllImport("counter")] static extern void close_file(int fd);
    [DllImport("host")] static extern int Ask();

    [UnmanagedCallersOnly] static int Five() => 5;
    [UnmanagedCallersOnly] static int AsksHost() => Ask();

    public static void StartAsking() => start_asking(&Five);
    public static int Crash() => read_at(null);

    // The host counts once more in between.
    public static int CountAroundHost()
    {
        int first = count_own();
        int second = call(&AsksHost);
        return (second - first) * 10 + count_own() - first;
    }

    public static int Share()
    {
        byte* block = (byte*)NativeMemory.Alloc(1);
        *block = 3;
        using var pipe = new FileStream(pipe_with((byte)take(block)), FileAccess.Read);
        return pipe.ReadByte();
    }

    public static int GiveAway(string path)
    {
        SafeFileHandle file = File.OpenHandle(path);
        int fd = (int)file.DangerousGetHandle();
        file.SetHandleAsInvalid();
        close_file(fd);
        return fd;
    }
}
