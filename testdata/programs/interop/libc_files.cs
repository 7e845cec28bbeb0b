// Streams that are misused, locks, timers, shared memory, names of terminals, and .NET's own layer over the C library.
// uncounted: it ends by executing another program
// libc: files
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    const string C = "libc";
    [DllImport(C)] static extern int open(string path, int flags, int mode = 0x180);
    [DllImport(C)] static extern nint read(int fd, out long value, nint size);
    [DllImport(C)] static extern long lseek(int fd, long offset, int whence);
    [DllImport(C, SetLastError = true)] static extern nint fopen(string path, string mode);
    [DllImport(C, SetLastError = true)] static extern nint fdopen(int fd, string mode);
    [DllImport(C, SetLastError = true)] static extern int fputs(string text, nint file);
    [DllImport(C, SetLastError = true)] static extern int fgetc(nint file);
    [DllImport(C)] static extern int ungetc(int character, nint file);
    [DllImport(C)] static extern int ferror(nint file);
    [DllImport(C)] static extern int fflush(nint file);
    [DllImport(C)] static extern int fileno(nint file);
    [DllImport(C)] static extern int fclose(nint file);
    [DllImport(C)] static extern long ftell(nint file);
    [DllImport(C)] static extern void clearerr(nint file);

    [DllImport(C, SetLastError = true)] static extern int lockf(int fd, int command, long size);
    [DllImport(C)] static extern int fcntl(int fd, int command, long[] region);
    [DllImport(C)] static extern nint preadv(int fd, nint[] parts, int count, long offset);
    [DllImport(C)] static extern nint copy_file_range(int from, ref long offset, int to, nint toOffset, nint size, int flags);
    [DllImport(C)] static extern int lutimes(string path, long[] times);
    [DllImport(C)] static extern int mknod(string path, int mode, long device);
    [DllImport(C)] static extern int timerfd_create(int clock, int flags);
    [DllImport(C)] static extern int timerfd_settime(int fd, int flags, long[] times, nint old);
    [DllImport(C)] static extern int shmget(int key, nint size, int flags);
    [DllImport(C)] static extern int* shmat(int id, nint address, int flags);
    [DllImport(C)] static extern int shmctl(int id, int command, nint status);
    [DllImport(C)] static extern int shmdt(int* address);
    [DllImport(C)] static extern int openpty(out int ours, out int theirs, nint name, nint settings, nint size);
    [DllImport(C)] static extern int ttyname_r(int fd, StringBuilder name, nint size);
    [DllImport(C)] static extern int ptsname_r(int fd, StringBuilder name, nint size);
    [DllImport(C)] static extern int getgrouplist(string user, uint group, uint[] groups, ref int count);
    [DllImport(C, SetLastError = true)] static extern int if_nametoindex(string name);
    [DllImport(C)] static extern byte* memchr(byte* start, int value, nint size);
    [DllImport(C)] static extern int setenv(string name, string value, bool overwrites);
    [DllImport(C, SetLastError = true)] static extern int execvp(string program, string[] arguments);

    [DllImport("System.Native", SetLastError = true)] static extern int SystemNative_ChMod(string path, UnixFileMode mode);
    [DllImport("libSystem.Native", EntryPoint = "SystemNative_Access")] static extern int Access(string path, int mode);
    [DllImport("libSystem.Native")] static extern int Absent();

    static int Errno => Marshal.GetLastPInvokeError();
    const int ReadOnly = 0, WriteOnly = 1, ReadWrite = 2, Create = 0x40;

    static void Streams()
    {
        File.WriteAllText("a", "one");
        nint reader = fopen("a", "r"), writer = fopen("b", "w");
        Console.WriteLine("wrong way: " + (fputs("x", reader), Errno, ferror(reader), fgetc(writer), Errno, ferror(writer)));
        Console.WriteLine($"adopted: {fdopen(999, "r")} {Errno} {fdopen(open("a", ReadOnly), "w")} {Errno} {fdopen(0, "q")} {Errno}");
        Console.WriteLine($"read ahead: {(char)fgetc(reader)} {fflush(reader)} {lseek(fileno(reader), 0, 1)} {(char)ungetc('#', reader)} {ftell(reader)} {(char)fgetc(reader)} {(char)fgetc(reader)}");
        Console.Write($"appended: {(char)fgetc(reader)} {fgetc(reader)}");
        writer = fdopen(open("a", WriteOnly), "a");
        Console.Write($" {fputs("!", writer) >= 0} {fclose(writer)} {fgetc(reader)}");
        clearerr(reader);
        Console.WriteLine($" {(char)fgetc(reader)}");
    }

    static void Descriptors()
    {
        const int Unlock = 0, Try = 2, Test = 3, LockByDescription = 37, ForWriting = 1;
        int fd = open("a", ReadWrite), other = open("a", ReadWrite);
        Console.WriteLine($"locks: {lockf(fd, Try, 0)} {fcntl(other, LockByDescription, [ForWriting, 0, 0, 0])} {lockf(fd, Unlock, 0)} {fcntl(other, LockByDescription, [ForWriting, 0, 0, 0])} {lockf(fd, Test, 0)} {Errno} {lockf(fd, 9, 0)} {Errno}");
        byte* bytes = (byte*)NativeMemory.AllocZeroed(256);
        long offset = 1;
        Console.WriteLine($"parts: {preadv(fd, [(nint)bytes + 1, 1, (nint)bytes, 1], 2, 1)} {Marshal.PtrToStringUTF8((nint)bytes)} {memchr(bytes, 0, -1) - bytes}");
        Console.WriteLine($"copy: {copy_file_range(fd, ref offset, open("c", WriteOnly | Create), 0, 2, 0)} {offset} {File.ReadAllText("c")}");
        File.CreateSymbolicLink("link", "nowhere");
        Console.WriteLine($"entries: {lutimes("link", [0, 0, 86400, 0])} {File.GetLastWriteTimeUtc("link"):yyyy-MM-dd} {mknod("fifo", 0x1180, 0)} {File.GetUnixFileMode("fifo")}");
        int timer = timerfd_create(1, 0), shared = shmget(0, 4096, 0x180);
        Console.WriteLine($"timer: {timerfd_settime(timer, 0, [0, 0, 0, 1000], 0)} {read(timer, out long expiries, 8)} {expiries}");
        int* first = shmat(shared, 0, 0), second = shmat(shared, 0, 0);
        *first = 7;
        Console.WriteLine($"shared: {shmctl(shared, 0, 0)} {*second} {shmdt(first)}");
    }

    static void Names()
    {
        openpty(out int ours, out int theirs, 0, 0, 0);
        StringBuilder byPeer = new(64), own = new(64);
        Console.WriteLine($"terminal: {ptsname_r(ours, byPeer, 64)} {ttyname_r(theirs, own, 64)} {own.Equals(byPeer)} {ptsname_r(ours, own, 3)} {ttyname_r(open("a", ReadOnly), own, 64)}");
        var groups = new uint[4];
        int count = 0;
        Console.WriteLine($"groups: {getgrouplist("no one", 77, groups, ref count)} {count} {getgrouplist("no one", 77, groups, ref count)} {groups[0]}");
        Console.WriteLine($"interfaces: {if_nametoindex("lo")} {if_nametoindex("absent")} {Errno}");
    }

    static void Main()
    {
        Streams();
        Descriptors();
        Names();
        File.WriteAllText("script", "#!/bin/sh\necho replaced by $1\n");
        Console.WriteLine($"System.Native: {SystemNative_ChMod("script", UnixFileMode.UserRead | UnixFileMode.UserExecute)} {Access("script", 1)} {SystemNative_ChMod("absent", 0)} {Errno}");
        try { Absent(); } catch (EntryPointNotFoundException) { Console.WriteLine("no such entry"); }
        setenv("PATH", "/absent:" + Environment.CurrentDirectory, true);
        Console.WriteLine($"not in PATH: {execvp("true", ["true", null])} {Errno}");
        execvp("script", ["script", "a script", null]);
    }
}
