// Imports of the C library, for a runtime that is confined. A method returns errno, or 0 if its function succeeded.
using System;
using System.Runtime.InteropServices;
using System.Text;

public static class Native
{
    [DllImport("libc.so.6")] public static extern int getpid();
    [DllImport("libc")] public static extern int added();
    [DllImport("libc")] public static extern int fork();
    [DllImport("libSystem.dylib")] public static extern int getuid();
    [DllImport("libc")] static extern nint getenv(string name);
    [DllImport("libc")] static extern nint getpwuid(int id);
    [DllImport("libc")] public static extern int puts(string text);
    [DllImport("libc")] public static extern void exit(int status);
    [DllImport("libc")] public static extern int sleep(int seconds);
    [DllImport("libc", SetLastError = true)] static extern int open(string path, int flags, int mode);
    [DllImport("libc", SetLastError = true)] static extern int openat(int folder, string path, int flags);
    [DllImport("libc", SetLastError = true)] static extern nint read(int fd, byte[] into, nint size);
    [DllImport("libc", SetLastError = true)] static extern int dup(int fd);
    [DllImport("libc", SetLastError = true)] static extern int unlink(string path);
    [DllImport("libc", SetLastError = true)] static extern int chmod(string path, int mode);
    [DllImport("libc", SetLastError = true)] static extern int socket(int family, int kind, int protocol);
    [DllImport("libc", SetLastError = true)] static extern int system(string command);
    [DllImport("libc", SetLastError = true)] static extern int kill(int process, int number);
    [DllImport("libc", SetLastError = true)] static extern int umask(int mask);
    [DllImport("libc", SetLastError = true)] static extern nint malloc(nint size);
    [DllImport("libc")] static extern nint opendir(string path);
    [DllImport("libc")] static extern nint readdir(nint folder);
    [DllImport("libc")] public static extern void openlog(string tag, int options, int facility);
    [DllImport("libc")] public static extern void syslog(int priority, string format, int value);
    [DllImport("libc")] public static extern int setlogmask(int mask);
    [DllImport("libc")] public static extern nint memset(nint block, int value, nint size);
    [DllImport("System.Native", SetLastError = true)] static extern int SystemNative_Unlink(string path);

    static int Errno(long result) => result == -1 ? Marshal.GetLastPInvokeError() : 0;

    public static string Variable(string name) => Marshal.PtrToStringUTF8(getenv(name));
    public static bool KnowsRoot() => getpwuid(0) != 0;
    public static string First(string folder) => Marshal.PtrToStringUTF8(readdir(opendir(folder)) + 19);
    public static int Open(string path) => Errno(open(path, 0, 0));
    public static int OpenAt(string path) => Errno(openat(-100, path, 0));
    public static int Create(string path) => Errno(open(path, 0x41, 0x180));
    public static int Duplicate(int fd) => Errno(dup(fd));
    public static int Delete(string path) => Errno(unlink(path));
    public static int DeleteAsTheLibrary(string path) => Errno(SystemNative_Unlink(path));
    public static int Chmod(string path) => Errno(chmod(path, 0));
    public static int Socket(int family) => Errno(socket(family, 1, 0));
    public static int Run(string command) => Errno(system(command));
    public static int Probe(int process) => Errno(kill(process, 0));
    public static int Mask() => Errno(umask(0));
    public static int Allocate(int size) => Errno(malloc(size) - 1);

    public static string Input()
    {
        var bytes = new byte[16];
        return Encoding.UTF8.GetString(bytes, 0, (int)read(0, bytes, 16));
    }
}
