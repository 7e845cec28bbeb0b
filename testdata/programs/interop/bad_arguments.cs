// What System.Native and the C library answer to arguments that the class library never passes.
using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;

unsafe
{
    byte* room = (byte*)NativeMemory.AllocZeroed(4096);
    long Room(params int[] words)
    {
        new Span<byte>(room, 4096).Clear();
        words.CopyTo(new Span<int>(room, 64));
        return (long)room;
    }
    long cell = (long)NativeMemory.AllocZeroed(64);
    long Cell(int value) { *(int*)cell = value; return cell; }

    File.WriteAllText("file", "content");
    using var handle = File.OpenHandle("file", FileMode.Open, FileAccess.ReadWrite);
    using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
    long file = handle.DangerousGetHandle(), udp = socket.Handle, path = Marshal.StringToHGlobalAnsi("file");
    const int Inet = 2, SocketLevel = 0xFFFF;

    // These give -1 and set errno.
    foreach (string name in new[] { "Stat", "LStat", "Access", "ChMod", "MkDir", "RmDir", "Unlink", "ChDir", "Open", "MemfdCreate" }) Errno(name, 0, 0, 0);
    Errno("Stat", 16, Room());
    Errno("Rename", path, 0);
    Errno("Link", 0, path);
    Errno("Open", path, 3, 0);
    Errno("Open", path, 0x400, 0);
    Errno("FStat", -1, 0);
    Errno("Read", file, Room(), -1);
    Errno("Read", file, 0, 1);
    Errno("Write", file, Room(), -1);
    Errno("PRead", file, 0, 4, 0);
    Errno("PWriteV", file, 0, 1, 0);
    Errno("PReadV", file, Room(), -1, 0);
    Errno("ReadLink", path, Room(), 0);
    Errno("Pipe", Room(), 1);
    Errno("Pipe", 0, 0);
    Errno("MksTemps", path, 0);
    Errno("MksTemps", path, 100);
    Errno("LockFileRegion", file, 0, -1, 1);
    Errno("MAdvise", Room(), 1, 7);
    Errno("MSync", Room(), 1, 0x100);
    Errno("SysConf", 99);
    Errno("GetHostName", Room(), 0);
    Errno("GetCryptographicallySecureRandomBytes", 0, 4);
    Errno("FChflags", file, 0);
    Errno("Kill", Environment.ProcessId, 99);
    Console.WriteLine($"MMap: {Call("MMap", 0, 4096, 8, 0x12, -1, 0)} {Call("MMap", 0, 4096, 1, 0x52, -1, 0)} {Marshal.GetLastSystemError()}");
    Console.WriteLine($"GetCwd: {Call("GetCwd", Room(), -1)} {Marshal.GetLastSystemError()} {Call("GetCwd", Room(), 1)} {Marshal.GetLastSystemError()}");
    Console.WriteLine($"StrErrorR: {Marshal.PtrToStringUTF8((nint)Call("StrErrorR", 2, Room(), 3))} {Call("StrErrorR", 2, Room(), -1)}");

    // These return the class library's own codes.
    Code("PosixFAdvise", file, 0, 0, 6);
    Code("Poll", 0, 0, 0, cell);
    Code("Poll", Room(), 1, -2, cell);
    Code("Socket", 99, 1, 0, cell);
    Code("Socket", Inet, 9, 0, cell);
    Code("Socket", Inet, 1, 58, cell);
    Code("Socket", Inet, 1, 6, 0);
    Code("Bind", udp, 17, 0, 16);
    Code("Connect", udp, Room(), -1);
    Code("Accept", udp, Room(), Cell(-1), cell);
    Code("GetSockName", udp, 0, Cell(16));
    Code("Shutdown", udp, 3);
    Code("Send", udp, 0, 0, 0, cell);
    Code("Receive", udp, Room(), 1, 0x8000, cell);
    Code("SendMessage", udp, 0, 0, cell);
    Code("GetBytesAvailable", udp, 0);
    Code("SetReceiveTimeout", udp, -1);
    Code("SetLingerOption", udp, Room(1, 70000));
    Code("GetSockOpt", udp, SocketLevel, 4, Room(), Cell(2));
    Code("GetSockOpt", udp, SocketLevel, 8, Room(), 0);
    Code("SetSockOpt", udp, SocketLevel, ~4, Room(2), 4);
    Code("SetRawSockOpt", udp, 1, 2, 0, 4);
    Code("SetIPv4MulticastOption", udp, 3, Room());
    Code("GetIPv4MulticastOption", udp, 2, Room());
    Code("GetAddressFamily", Room(), 1, cell);
    Code("SetAddressFamily", Room(), 16, 99);
    Code("GetPort", Room(1), 16, cell);
    Code("SetPort", Room(Inet), 8, 80);
    Code("GetIPv4Address", Room(10), 28, cell);
    Code("GetIPv6Address", Room(10), 28, cell, 4, cell);
    Code("CreateSocketEventBuffer", -1, cell);
    Code("TryChangeSocketEventRegistration", -1, udp, 0, 0x40, 0);
    Code("GetHostEntryForName", 0, 0, Room());
    Code("ConvertErrorPalToPlatform", 0x1002B);
    Code("GetSocketType", file, Room(), (long)room + 4, (long)room + 8, cell);
    Console.WriteLine($"a file as a socket: {*(int*)room} {*(int*)(room + 4)} {*(int*)(room + 8)}");

    // The system lists nothing in a folder that has been removed.
    Directory.CreateDirectory("gone");
    using var entries = Directory.EnumerateFiles("gone").GetEnumerator();
    Directory.Delete("gone");
    Console.WriteLine($"removed folder: {entries.MoveNext()}");
    Console.WriteLine($"processor: {Call("SchedGetCpu") is >= 0 and < 4096}");
    Console.WriteLine($"canonical name: {Dns.GetHostEntry("LOCALHOST").HostName.StartsWith("localhost")}");

    Console.WriteLine($"open: {open(null, 0)} {Marshal.GetLastPInvokeError()}, unlink: {unlink(null)} {Marshal.GetLastPInvokeError()}");
    Console.WriteLine($"underflow: {exp(-1000)} {Marshal.GetLastPInvokeError()} {exp(double.NegativeInfinity)} {Marshal.GetLastPInvokeError()}");
    foreach (var (category, name) in new[] { (6, null), (6, "xx_XX"), (0, "C.UTF-8"), (6, null), (6, "POSIX"), (99, "C") })
        Console.WriteLine($"setlocale: {Marshal.PtrToStringUTF8(setlocale(category, name))}");
}

static unsafe long Call(string name, params long[] given)
{
    long[] a = [.. given, 0, 0, 0, 0, 0, 0];
    nint function = NativeLibrary.GetExport(NativeLibrary.Load("libSystem.Native", typeof(object).Assembly, null), "SystemNative_" + name);
    Marshal.SetLastSystemError(0);
    return ((delegate* unmanaged<long, long, long, long, long, long, long>)function)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static void Errno(string name, params long[] given)
{
    int result = (int)Call(name, given), errno = Marshal.GetLastSystemError();
    Console.WriteLine($"{name}: {result} {errno}");
}

static void Code(string name, params long[] given) => Console.WriteLine($"{name}: {(int)Call(name, given):x}");

[DllImport("libc", SetLastError = true)] static extern int open(string path, int flags);
[DllImport("libc", SetLastError = true)] static extern int unlink(string path);
[DllImport("libc")] static extern nint setlocale(int category, string name);
[DllImport("libm.so.6", SetLastError = true)] static extern double exp(double x);
