using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Security.Principal;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

public static class Ambient
{
    static readonly AsyncLocal<string> user = new();

    public static void Set(bool throws)
    {
        user.Value = "alice";
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        CultureInfo.CurrentUICulture = new CultureInfo("fr-FR");
        Thread.CurrentPrincipal = new GenericPrincipal(new GenericIdentity("alice"), []);
        SynchronizationContext.SetSynchronizationContext(new SynchronizationContext());
        Thread.CurrentThread.Name = "alice's";
        Thread.CurrentThread.IsBackground = false;
        Thread.CurrentThread.Priority = ThreadPriority.Lowest;
        Thread.CurrentThread.Interrupt();
        if (throws) throw new FormatException();
    }

    public static void SuppressFlow() => ExecutionContext.SuppressFlow();

    public static string Describe()
    {
        Thread.Sleep(0);
        var thread = Thread.CurrentThread;
        return string.Join('|', user.Value, CultureInfo.CurrentCulture, CultureInfo.CurrentUICulture, Thread.CurrentPrincipal?.Identity.Name,
            SynchronizationContext.Current, thread.Name, thread.IsBackground, thread.Priority, ExecutionContext.IsFlowSuppressed());
    }

    // A call back from Go is part of the call that it is within.
    public static string Around(Func<string> inner)
    {
        user.Value = "bob";
        return inner().Split('|')[0] + " " + user.Value;
    }
}

public static class Burst
{
    public static int Meet(Action wait)
    {
        var own = new List<int> { Thread.CurrentThread.ManagedThreadId };
        wait();
        return own.Count;
    }

    public static int Descend(int frames)
    {
        Span<byte> frame = stackalloc byte[4096];
        return frames == 0 ? 0 : Descend(frames - 1) + 1 + frame[0];
    }

    public static int Fill(int megabytes) => Enumerable.Range(0, megabytes).Select(_ => new byte[1 << 20]).ToList().Count;
}

public static class Cancelled
{
    static readonly TaskCompletionSource<int> answer = new();
    static Task<int> late;
    public static bool HasCleanedUp;

    public static Task<int> Await() => late = Doubled();
    public static async ValueTask<int> AwaitValue() => await answer.Task;
    public static Task IgnoreToken(CancellationToken token) => answer.Task;
    static async Task<int> Doubled() => 2 * await answer.Task;

    public static Task<int> Answer()
    {
        answer.SetResult(21);
        return late;
    }

    public static async Task CleanUp(CancellationToken token)
    {
        try { await Task.Delay(Timeout.Infinite, token); }
        finally { await Task.Delay(20); HasCleanedUp = true; }
    }

    // These begin only once their context has ended. The first then runs much code that has never run.
    public static void Cold(Action cancel)
    {
        cancel();
        Regex.IsMatch(JsonSerializer.Serialize(new { Items = new[] { 1.5m }, When = DateOnly.MinValue }), @"\d+\.\d", RegexOptions.NonBacktracking);
    }

    public static void Block(Action cancel)
    {
        cancel();
        answer.Task.Wait();
    }

    public static void CompileForEver(Action cancel)
    {
        for (cancel(); ; Thread.Sleep(1))
        {
            var method = new DynamicMethod("m", null, []);
            method.GetILGenerator().Emit(OpCodes.Ret);
            method.CreateDelegate<Action>()();
        }
    }
}

public static class Keys
{
    public static bool Rsa(int bits)
    {
        using var key = RSA.Create(bits);
        var signature = key.SignData([1], HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        return key.ExportParameters(true).Modulus is [>= 0x80, ..] && signature.Length == bits / 8
            && key.VerifyData(new byte[] { 1 }, signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
    }

    public static void Dsa(int bits)
    {
        while (true) DSA.Create(bits).ExportParameters(false);
    }
}

// Each of these tries to change a file, and throws if it cannot.
public static class Changes
{
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern int dup(int fd);
    [DllImport("libc")] static extern int dup2(int fd, int other);
    [DllImport("libc")] static extern int fcntl(int fd, int command, int argument);
    [DllImport("libc")] static extern int memfd_create(string name, int flags);
    [DllImport("libc")] static extern int fchmod(int fd, int mode);
    [DllImport("libc")] static extern int futimens(int fd, long[] times);
    [DllImport("libc")] static extern nint opendir(string path);
    [DllImport("libc")] static extern int dirfd(nint folder);
    [DllImport("libSystem.Native")] static extern nint SystemNative_Dup(nint fd);
    [DllImport("libSystem.Native")] static extern int SystemNative_CopyFile(nint from, nint to, long length);

    public static void Mode(string path) => File.SetUnixFileMode(File.OpenHandle(path), UnixFileMode.UserRead | UnixFileMode.UserWrite);
    public static void Attributes(string path) => File.SetAttributes(File.OpenHandle(path), FileAttributes.ReadOnly);
    public static void WriteTime(string path) => File.SetLastWriteTime(File.OpenHandle(path), new DateTime(2001, 1, 1));
    public static void CreationTime(string path) => File.SetCreationTime(File.OpenHandle(path), new DateTime(2001, 1, 1));
    public static void NativeMode(string path) => Check(fchmod(open(path, 0), 0x1C0));
    public static void NativeTimes(string path) => Check(futimens(open(path, 0), [1, 0, 1, 0]));
    public static void Duplicate(string path) => Check(fchmod(dup(fcntl((int)SystemNative_Dup(open(path, 0)), 0, 0)), 0x1C0));
    public static void Replacement(string path) => Check(fchmod(dup2(open(path, 0), memfd_create("own", 0)), 0x1C0));
    public static void Folder(string path) => Check(futimens(dirfd(opendir(Path.GetDirectoryName(path))), [1, 0, 1, 0]));
    public static void CopyOnto(string path) => Check(SystemNative_CopyFile(memfd_create("empty", 0), open(path, 0), 0));

    static void Check(int result)
    {
        if (result != 0) throw new IOException();
    }
}
