// The C library's functions that reach the system: files, streams, terminals, memory, clocks, signals and processes.
// exit: 3
// libc: the system
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Microsoft.Win32.SafeHandles;

static unsafe class Program
{
    struct Time { public long Seconds, Part; }
    struct Poll { public int File; public short Wanted, Got; }
    struct Size { public ushort Rows, Columns, Width, Height; }
    struct User { public nint Name, Password; public uint Id, Group; public nint Details, Home, Shell; }
    struct Terminal { public uint Input, Output, Control, Local; public byte Line; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 32)] public byte[] Characters; public uint InputSpeed, OutputSpeed; }
    struct Names
    {
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 65)] public string System, Node, Release, Version, Machine, Domain;
    }
    delegate void Handler(int number);

    const string C = "libc";
    [DllImport(C, SetLastError = true)] static extern int open(string path, int flags, int mode = 0);
    [DllImport(C)] static extern int close(int fd);
    [DllImport(C, SetLastError = true)] static extern nint read(int fd, byte[] into, nint size);
    [DllImport(C)] static extern nint write(int fd, string text, nint size);
    [DllImport(C)] static extern nint pread(int fd, byte[] into, nint size, long offset);
    [DllImport(C)] static extern long lseek64(int fd, long offset, int whence);
    [DllImport(C)] static extern int ftruncate(SafeFileHandle file, long size);
    [DllImport(C, SetLastError = true)] static extern int flock(int fd, int operation);
    [DllImport(C)] static extern int fcntl(int fd, int command, int argument);
    [DllImport(C)] static extern int dup(int fd);
    [DllImport(C)] static extern int dup2(int fd, int onto);
    [DllImport(C)] static extern int pipe(int[] ends);
    [DllImport(C)] static extern int poll(ref Poll events, nint count, int timeout);
    [DllImport(C)] static extern int stat(string path, long[] status);
    [DllImport(C)] static extern int fstat(int fd, long[] status);
    [DllImport(C)] static extern int statx(int folder, string path, int flags, uint mask, long[] status);
    [DllImport(C)] static extern int statvfs(string path, long[] status);
    [DllImport(C)] static extern int umask(int mask);
    [DllImport(C, SetLastError = true)] static extern int mkdir(string path, int mode);
    [DllImport(C, SetLastError = true)] static extern int rmdir(string path);
    [DllImport(C)] static extern int remove(string path);
    [DllImport(C)] static extern int rename(string from, string to);
    [DllImport(C)] static extern int link(string from, string to);
    [DllImport(C)] static extern int symlink(string target, string path);
    [DllImport(C)] static extern nint readlink(string path, byte[] into, nint size);
    [DllImport(C, SetLastError = true)] static extern string realpath(string path, nint into);
    [DllImport(C, SetLastError = true)] static extern nint getcwd(byte[] into, nint size);
    [DllImport(C)] static extern int chdir(string path);
    [DllImport(C)] static extern int utimes(string path, Time[] times);
    [DllImport(C, SetLastError = true)] static extern int mkstemp(StringBuilder template);
    [DllImport(C)] static extern nint opendir(string path);
    [DllImport(C)] static extern nint readdir(nint folder);
    [DllImport(C)] static extern int closedir(nint folder);
    [DllImport(C)] static extern int socketpair(int family, int kind, int protocol, int[] ends);
    [DllImport(C)] static extern nint send(int fd, string text, nint size, int flags);
    [DllImport(C)] static extern nint recv(int fd, byte[] into, nint size, int flags);

    [DllImport(C, SetLastError = true)] static extern nint fopen(string path, string mode);
    [DllImport(C)] static extern int fclose(nint file);
    [DllImport(C)] static extern int fflush(nint file);
    [DllImport(C)] static extern int fputs(string text, nint file);
    [DllImport(C)] static extern int fprintf(nint file, string format, int number);
    [DllImport(C)] static extern nint fwrite(byte[] data, nint size, nint count, nint file);
    [DllImport(C)] static extern nint fread(byte[] data, nint size, nint count, nint file);
    [DllImport(C)] static extern nint fgets(StringBuilder into, int size, nint file);
    [DllImport(C)] static extern nint getline(ref nint line, ref nint size, nint file);
    [DllImport(C)] static extern int fgetc(nint file);
    [DllImport(C)] static extern int feof(nint file);
    [DllImport(C)] static extern int fseek(nint file, long offset, int whence);
    [DllImport(C)] static extern long ftell(nint file);
    [DllImport(C)] static extern int puts(string text);
    [DllImport(C)] static extern int printf(string format, string text);
    [DllImport(C)] static extern nint popen(string command, string mode);
    [DllImport(C)] static extern int pclose(nint file);
    [DllImport(C)] static extern int system(string command);

    [DllImport(C, SetLastError = true)] static extern int isatty(int fd);
    [DllImport(C)] static extern int openpty(out int ours, out int theirs, nint name, nint settings, in Size size);
    [DllImport(C, SetLastError = true)] static extern int ioctl(int fd, nuint request, out Size size);
    [DllImport(C)] static extern int tcgetattr(int fd, out Terminal settings);
    [DllImport(C)] static extern int tcsetattr(int fd, int when, in Terminal settings);
    [DllImport(C)] static extern void cfmakeraw(ref Terminal settings);

    [DllImport(C, SetLastError = true)] static extern byte* malloc(nuint size);
    [DllImport(C)] static extern byte* realloc(void* block, nint size);
    [DllImport(C)] static extern void free(void* block);
    [DllImport(C, SetLastError = true)] static extern byte* mmap(nint hint, nint size, int protection, int flags, int fd, long offset);
    [DllImport(C)] static extern int mprotect(void* start, nint size, int protection);
    [DllImport(C)] static extern int munmap(void* start, nint size);

    [DllImport(C)] static extern int getpid();
    [DllImport(C)] static extern int gettid();
    [DllImport(C)] static extern uint geteuid();
    [DllImport(C)] static extern User* getpwuid(uint id);
    [DllImport(C)] static extern int getpwnam_r(string name, out User user, byte* room, nint size, out nint result);
    [DllImport(C)] static extern nint* getgrgid(uint id);
    [DllImport(C)] static extern nint getenv(string name);
    [DllImport(C, SetLastError = true)] static extern int setenv(string name, string value, bool overwrites);
    [DllImport(C)] static extern int uname(out Names names);
    [DllImport(C)] static extern int gethostname(StringBuilder into, nint size);
    [DllImport(C)] static extern long sysconf(int name);
    [DllImport(C)] static extern long syscall(long number);
    [DllImport(C)] static extern int getrlimit(int resource, out Time limits);
    [DllImport(C)] static extern int prctl(int option, StringBuilder name, nint a, nint b, nint c);
    [DllImport(C)] static extern int* __errno_location();
    [DllImport(C)] static extern long time(nint result);
    [DllImport(C)] static extern int gettimeofday(out Time time, nint zone);
    [DllImport(C, SetLastError = true)] static extern int nanosleep(in Time time, nint left);
    [DllImport(C)] static extern int usleep(uint time);
    [DllImport(C, SetLastError = true)] static extern int kill(int process, int number);
    [DllImport(C)] static extern int raise(int number);
    [DllImport(C)] static extern nint signal(int number, Handler handler);
    [DllImport(C)] static extern void exit(int status);

    static int Errno => Marshal.GetLastPInvokeError();
    static string Text(nint pointer) => Marshal.PtrToStringUTF8(pointer) ?? "null";
    static readonly byte[] Buffer = new byte[256];
    static string Got(nint count) => Encoding.UTF8.GetString(Buffer, 0, (int)count);

    static void Files()
    {
        const int ReadWrite = 2, Create = 0x40, Exclusive = 0x80;
        umask(0b000_010_111);
        Console.WriteLine($"{mkdir("box", 0x1FF)} {mkdir("box", 0x1FF)} {Errno} {chdir("box")} {Path.GetFileName(Environment.CurrentDirectory)} {getcwd(Buffer, 2)} {Errno}");
        int fd = open("a", ReadWrite | Create | Exclusive, 0x1B6), other = open("a", 0);
        Console.WriteLine($"{File.GetUnixFileMode("a")}; {open("a", Create | Exclusive)} {Errno} {write(fd, "hello", 5)} {lseek64(fd, 1, 0)} {Got(read(fd, Buffer, 9))} {Got(pread(fd, Buffer, 2, 3))}");
        Console.WriteLine($"{flock(fd, 2)} {flock(other, 2 | 4)} {Errno} {flock(fd, 8)} {fcntl(fd, 3, 0) & 3} {ftruncate(new SafeFileHandle(fd, false), 3)} {File.ReadAllText("a")}");
        long[] byName = new long[32], byFile = new long[32];
        Console.WriteLine($"{link("a", "b")} {rename("b", "c")} {symlink("c", "d")} {Got(readlink("d", Buffer, 9))} {Path.GetFileName(realpath("d", 0))} {realpath("e", 0) == null} {Errno}");
        Console.WriteLine($"{stat("d", byName)} {fstat(fd, byFile)} {byName[1] == byFile[1]} {byName[6]} {statx(-100, "a", 0, 0x7FF, byName)} {byName[5]} {statvfs(".", byName)} {byName[10]}");
        Console.WriteLine($"{utimes("a", [new Time(), new Time { Seconds = 86400 }])} {File.GetLastWriteTimeUtc("a"):yyyy-MM-dd}");
        var names = new SortedSet<string>(StringComparer.Ordinal);
        nint folder = opendir(".");
        for (nint entry; (entry = readdir(folder)) != 0;)
            names.Add(Text(entry + 19));
        var template = new StringBuilder("tXXXXXX");
        Console.WriteLine($"{string.Join(' ', names)} {closedir(folder)} {close(mkstemp(template))} {remove(template.ToString())} {mkstemp(new StringBuilder("t"))} {Errno} {rmdir("../box")} {Errno}");
        byte* view = mmap(0, 3, 3, 1, fd, 0);
        view[0] = (byte)'g';
        Console.WriteLine($"{mprotect(view, 3, 1)} {munmap(view, 3)} {File.ReadAllText("a")} {(nint)mmap(0, 3, 3, 1, -1, 0)} {Errno} {close(fd)} {close(other)}");

        int[] ends = new int[2];
        pipe(ends);
        var events = new Poll { File = ends[0], Wanted = 1 };
        int output = dup(1), idle = poll(ref events, 1, 0);
        dup2(ends[1], 1);
        write(1, "caught", 6);
        dup2(output, 1);
        Console.WriteLine($"{idle} {poll(ref events, 1, -1)} {events.Got} {Got(read(ends[0], Buffer, 9))} {fcntl(ends[0], 4, 0x800)} {read(ends[0], Buffer, 1)} {Errno} {isatty(ends[0])} {Errno}");
        Console.WriteLine($"{socketpair(1, 1, 0, ends)} {send(ends[0], "ping", 4, 0)} {Got(recv(ends[1], Buffer, 9, 0))}");
    }

    static void Streams()
    {
        nint file = fopen("s", "w+"), line = 0, room = 0;
        var text = new StringBuilder(64);
        Console.WriteLine($"{fputs("one\n", file) >= 0} {fprintf(file, "%d two\n", 2)} {new FileInfo("s").Length} {fwrite(new byte[9000], 100, 90, file)} {ftell(file)} {fseek(file, 0, 0)}");
        Console.WriteLine($"{fgets(text, 3, file) != 0} {text} {(char)fgetc(file)} {fgetc(file)} {getline(ref line, ref room, file)} {Text(line).Trim()} {ftell(file)}");
        Console.WriteLine($"{fread(new byte[10000], 7, 1400, file)} {feof(file)} {fgetc(file)} {fclose(file)} {fopen("absent", "r")} {Errno}");
        free((void*)line);
        Console.WriteLine($"{setenv("ONLY_NATIVE", "żuk", true)} {setenv("ONLY_NATIVE", "no", false)} {setenv("A=B", "", true)} {Errno}");
        Environment.SetEnvironmentVariable("ONLY_MANAGED", "1");
        Console.WriteLine($"{Text(getenv("ONLY_NATIVE"))} {Text(getenv("ONLY_MANAGED"))} {Environment.GetEnvironmentVariable("ONLY_NATIVE") == null} {Text(getenv("TZ"))}");
        file = popen("echo $ONLY_NATIVE; exit 2", "r");
        fgets(text, 64, file);
        Console.WriteLine($"{text.ToString().Trim()} {pclose(file):X} {system("echo from the shell; kill -9 $$")}");
        puts("buffered");
        Console.WriteLine("before the flush");
        fflush(*(nint*)NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "stdout"));
    }

    static void Terminals()
    {
        openpty(out int ours, out int theirs, 0, 0, new Size { Rows = 24, Columns = 80 });
        Console.WriteLine($"{isatty(theirs)} {ioctl(theirs, 0x5413, out Size size)} {size.Columns} {tcgetattr(theirs, out Terminal settings)} {settings.Local:X} {settings.Characters[0]}");
        cfmakeraw(ref settings);
        Console.WriteLine($"{tcsetattr(theirs, 2, settings)} {tcgetattr(theirs, out settings)} {settings.Local:X} {write(ours, "k", 1)} {Got(read(theirs, Buffer, 9))}");
    }

    static void Process()
    {
        byte* block = (byte*)NativeMemory.Alloc(1);
        *block = 7;
        block = realloc(block, 100_000);
        Console.WriteLine($"{*block} {(nint)malloc(nuint.MaxValue)} {Errno} {*__errno_location() == Marshal.GetLastSystemError()}");
        Marshal.FreeHGlobal((nint)block);
        int otherThread = 0;
        var thread = new Thread(() => otherThread = gettid());
        thread.Start();
        thread.Join();
        var host = new StringBuilder(256);
        Console.WriteLine($"{gettid() == getpid()} {otherThread != gettid()} {syscall(RuntimeInformation.OSArchitecture == Architecture.X64 ? 39 : 172) == getpid()} {uname(out Names names)} {names.System} {gethostname(host, 256)} {host.ToString() == names.Node}");
        Console.WriteLine($"{sysconf(30) == Environment.SystemPageSize} {sysconf(2)} {sysconf(84) > 0} {sysconf(-5)} {getrlimit(7, out Time limits)} {limits.Seconds == sysconf(4)}");
        byte* room = stackalloc byte[1024];
        Console.WriteLine($"{Text(getpwuid(0)->Name)} {getpwnam_r("root", out User user, room, 1024, out nint found)} {user.Id} {found != 0} {getpwnam_r("root", out user, room, 4, out found)} {getpwuid(54321) == null} {Text(*getgrgid(0))}");
        prctl(15, new StringBuilder("renamed"), 0, 0, 0);
        Console.WriteLine($"{prctl(16, host, 0, 0, 0)} {host} {File.ReadAllText("/proc/self/comm").Trim()}");
        var watch = Stopwatch.StartNew();
        Console.WriteLine($"{usleep(2000)} {nanosleep(new Time { Part = 3_000_000 }, 0)} {watch.ElapsedMilliseconds >= 5} {nanosleep(new Time { Part = -1 }, 0)} {Errno} {gettimeofday(out Time now, 0)} {Math.Abs(now.Seconds - time(0)) < 30}");

        using var arrived = new SemaphoreSlim(0);
        using var registration = PosixSignalRegistration.Create(PosixSignal.SIGHUP, context => { context.Cancel = true; arrived.Release(); });
        Console.WriteLine($"{kill(getpid(), 0)} {kill(int.MaxValue, 0)} {Errno} {kill(getpid(), 1)} {arrived.Wait(30_000)}");
        int handled = 0;
        Handler handler = number => handled = number;
        Console.WriteLine($"{signal(10, handler)} {raise(10)} {handled} {signal(10, null) != 0}");
        GC.KeepAlive(handler);
    }

    static void Main()
    {
        Files();
        Streams();
        Terminals();
        Process();
        printf("%s\n", "written at exit");
        exit(3);
    }
}
