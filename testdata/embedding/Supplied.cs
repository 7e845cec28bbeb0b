// A guest that uses what its host supplies: files, a clock, entropy and connections. It also tries to learn who the host is.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

public static class Shelf
{
    public static string Read(string path) => File.ReadAllText(path);
    public static void Write(string path) => File.WriteAllText(path, "written");
    public static void Delete(string path) => File.Delete(path);
    public static void MakeFolder(string path) => Directory.CreateDirectory(path);
    public static void Copy(string from, string to) => File.Copy(from, to);
    public static string Load(string path) => Assembly.LoadFrom(path).Location;
    public static string Tree(string path) => string.Join(" ", Directory.GetFileSystemEntries(path, "*", SearchOption.AllDirectories).Order());
    public static FileStream Open(string path) => File.OpenRead(path);

    public static void Chmod(string path)
    {
        using var handle = File.OpenHandle(path);
        File.SetUnixFileMode(handle, UnixFileMode.UserRead);
    }

    public static string Describe(string path)
    {
        var info = new FileInfo(path);
        return $"{info.Length} {info.Directory.Exists} {File.Exists(path + "x")} {info.LastWriteTimeUtc.Year >= 1970}";
    }

    public static async Task<string> Pieces(string path)
    {
        await using var stream = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.Read, 0, useAsync: true);
        byte[] piece = new byte[4];
        stream.Seek(-2, SeekOrigin.End);
        await stream.ReadExactlyAsync(piece.AsMemory(0, 2));
        stream.Position = 1;
        piece[2] = (byte)stream.ReadByte();
        using var map = MemoryMappedFile.CreateFromFile(stream, null, 0, MemoryMappedFileAccess.Read, HandleInheritability.None, true);
        using var view = map.CreateViewAccessor(0, 0, MemoryMappedFileAccess.Read);
        piece[3] = view.ReadByte(5);
        return Encoding.ASCII.GetString(piece);
    }
}

public static class Clock
{
    [DllImport("libc")] static extern long time(nint to);
    [DllImport("libc")] static extern int clock_gettime(int clock, long[] to);
    [DllImport("libc")] static extern int gettimeofday(long[] to, nint zone);

    public static DateTime Utc() => DateTime.UtcNow;

    // Seconds gives the time by every way that there is to ask.
    public static long[] Seconds()
    {
        long[] exact = new long[2], ofDay = new long[2];
        clock_gettime(0, exact);
        gettimeofday(ofDay, 0);
        long ofGuid = Convert.ToInt64(Guid.CreateVersion7().ToString("N")[..12], 16) / 1000;
        DateTimeOffset[] all = [DateTime.Now, DateTime.UtcNow, DateTimeOffset.Now, DateTimeOffset.UtcNow, TimeProvider.System.GetUtcNow()];
        return [.. all.Select(t => t.ToUnixTimeSeconds()), ofGuid, time(0), exact[0], ofDay[0]];
    }

    // Changes counts how often the time moves, in a loop that is hot enough to be optimized and that waits for real time.
    public static int Changes()
    {
        int changes = 0;
        var first = DateTime.UtcNow;
        long start = Environment.TickCount64;
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 100 || Environment.TickCount64 == start;)
            changes += DateTime.UtcNow == first ? 0 : 1;
        return changes;
    }
}

public static class Chance
{
    [DllImport("libc")] static extern uint arc4random();
    [DllImport("libc")] static extern nint getrandom(out long to, nint size, int flags);

    public static string Secret(int size) => Convert.ToHexString(RandomNumberGenerator.GetBytes(size));

    public static string[] Draw()
    {
        using var curve = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        using var rsa = RSA.Create(1024);
        using var aes = Aes.Create();
        byte[] data = [1, 2, 3];
        if (!curve.VerifyData(data, curve.SignData(data, HashAlgorithmName.SHA256), HashAlgorithmName.SHA256) ||
            rsa.Decrypt(rsa.Encrypt(data, RSAEncryptionPadding.Pkcs1), RSAEncryptionPadding.Pkcs1).Length != 3)
            throw new CryptographicException("a key does not work");
        getrandom(out long ofSystem, 8, 0);
        object[] all = [
            Guid.NewGuid(), Secret(8), new Random().NextInt64(), Random.Shared.NextInt64(), "text".GetHashCode(), HashCode.Combine(1),
            Path.GetRandomFileName(), arc4random(), ofSystem, Convert.ToHexString(aes.Key),
            Convert.ToHexString(curve.ExportParameters(true).D), Convert.ToHexString(rsa.ExportParameters(false).Modulus)];
        return [.. all.Select(drawn => drawn.ToString())];
    }

    public static void Elsewhere()
    {
        var thread = new Thread(() => new Random().Next());
        thread.Start();
        thread.Join();
    }
}

public static class Net
{
    [DllImport("libc", SetLastError = true)] static extern int connect(int socket, byte[] address, int size);

    static string Exchange(TcpClient client, string text)
    {
        client.NoDelay = true;
        if (!client.NoDelay || client.Client.LocalEndPoint is not IPEndPoint || client.Client.RemoteEndPoint is not IPEndPoint)
            throw new InvalidOperationException("it is not like a TCP socket");
        client.GetStream().Write(Encoding.ASCII.GetBytes(text + "\n"));
        return new StreamReader(client.GetStream()).ReadToEnd();
    }

    public static string Ask(string host, int port, string text)
    {
        using var client = new TcpClient(host, port);
        return Exchange(client, text);
    }

    public static async Task<string> AskAsync(string host, int port, string text, CancellationToken token)
    {
        using var client = new TcpClient();
        await client.ConnectAsync(host, port, token);
        return Exchange(client, text);
    }

    // Failure names the error of an exchange.
    public static async Task<string> Failure(string host, bool isAsync)
    {
        try { return isAsync ? await AskAsync(host, 1, "", default) : Ask(host, 1, ""); }
        catch (Exception e) { return ((SocketException)e.GetBaseException()).SocketErrorCode.ToString(); }
    }

    // Upload sends zeros, and returns the answer if it is to wait for one.
    public static async Task<string> Upload(string host, int size, bool waits)
    {
        using var client = new TcpClient();
        await client.ConnectAsync(host, 1);
        var stream = client.GetStream();
        await stream.WriteAsync(new byte[size]);
        client.Client.Shutdown(SocketShutdown.Send);
        return waits ? await new StreamReader(stream).ReadToEndAsync() : "";
    }

    public static string TimesOut()
    {
        using var client = new TcpClient { ReceiveTimeout = 10 };
        client.Connect("silent.test", 1);
        try { return client.Client.Receive(new byte[1]).ToString(); }
        catch (SocketException e) { return e.SocketErrorCode.ToString(); }
    }

    public static void Datagram() => new UdpClient().Dispose();
    public static string Reverse() => Dns.GetHostEntry(IPAddress.Loopback).HostName;

    public static void Listen()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
    }

    public static int ConnectNatively(int port)
    {
        using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        byte[] address = [2, 0, (byte)(port >> 8), (byte)port, 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0];
        return connect((int)socket.Handle, address, address.Length) == 0 ? 0 : Marshal.GetLastPInvokeError();
    }
}

// Each way but Open and Pipe makes a new file of some size.
public static unsafe class Ways
{
    [DllImport("libc", SetLastError = true)] static extern nint write(int file, byte[] data, nint size);
    [DllImport("libc", SetLastError = true)] static extern nint pwrite(int file, byte[] data, nint size, long offset);
    [DllImport("libc", SetLastError = true)] static extern nint writev(int file, nint[] vectors, int count);
    [DllImport("libc", SetLastError = true)] static extern int ftruncate(int file, long size);
    [DllImport("libc", SetLastError = true)] static extern int truncate(string path, long size);
    [DllImport("libc", SetLastError = true)] static extern int fallocate(int file, int mode, long offset, long size);
    [DllImport("libc", SetLastError = true)] static extern nint sendfile(int to, int from, nint offset, nint size);
    [DllImport("libc", SetLastError = true)] static extern nint copy_file_range(int from, nint at, int to, nint toAt, nint size, int flags);
    [DllImport("libc")] static extern int dup(int file);

    static void Natively(string path, Func<int, long> call)
    {
        using var handle = File.OpenHandle(path, FileMode.Create, FileAccess.Write);
        if (call((int)handle.DangerousGetHandle()) < 0)
            throw new IOException(Marshal.GetLastPInvokeErrorMessage());
    }

    static int Source(int size, string folder = "source") => (int)Open($"/{folder}/{size}").SafeFileHandle.DangerousGetHandle();

    public static void Bytes(string path, int size) => File.WriteAllBytes(path, new byte[size]);
    public static void Text(string path, int size) => File.WriteAllText(path, new string('x', size));
    public static void Append(string path, int size) => File.AppendAllBytes(path, new byte[size]);
    public static void Copy(string path, int size) => File.Copy($"/source/{size}", path);
    public static void Write(string path, int size) => Natively(path, file => write(file, new byte[size], size));
    public static void Duplicate(string path, int size) => Natively(path, file => pwrite(dup(file), new byte[size], size, 0));
    public static void Vectors(string path, int size) => Natively(path, file => writev(file, [(nint)NativeMemory.Alloc((nuint)size), size], 1));
    public static void Truncate(string path, int size) => Natively(path, file => ftruncate(file, size));
    public static void TruncatePath(string path, int size) => Natively(path, _ => truncate(path, size));
    public static void Allocate(string path, int size) => Natively(path, file => fallocate(file, 0, 0, size));
    public static void SendFile(string path, int size) => Natively(path, file => sendfile(file, Source(size), 0, int.MaxValue));
    public static void CopyRange(string path, int size) => Natively(path, file => copy_file_range(Source(size, "stored"), 0, file, 0, int.MaxValue, 0));

    public static void Gather(string path, int size)
    {
        using var handle = File.OpenHandle(path, FileMode.Create, FileAccess.Write);
        RandomAccess.Write(handle, [new byte[size - 1], new byte[1]], 0);
    }

    public static void Gap(string path, int size)
    {
        using var handle = File.OpenHandle(path, FileMode.Create, FileAccess.Write);
        RandomAccess.Write(handle, [1], size - 1);
    }

    public static void Length(string path, int size)
    {
        using var stream = File.Create(path);
        stream.SetLength(size);
        stream.Write(new byte[size]);
    }

    public static void Preallocate(string path, int size)
    {
        using var handle = File.OpenHandle(path, FileMode.Create, FileAccess.Write, preallocationSize: size);
        RandomAccess.SetLength(handle, size);
    }

    public static void Map(string path, int size)
    {
        using var map = MemoryMappedFile.CreateFromFile(path, FileMode.OpenOrCreate, null, size);
        using var view = map.CreateViewAccessor();
        view.Write(0, 1);
    }

    static readonly List<IDisposable> kept = [];

    public static FileStream Open(string path)
    {
        var stream = File.OpenRead(path);
        kept.Add(stream);
        return stream;
    }

    public static void Pipe() => kept.Add(new System.IO.Pipes.AnonymousPipeServerStream());
}

public static unsafe class Snoop
{
    [DllImport("libc")] static extern int getpid();
    [DllImport("libc")] static extern int getppid();
    [DllImport("libc")] static extern int getpgrp();
    [DllImport("libc")] static extern int getsid(int process);
    [DllImport("libc")] static extern int gettid();
    [DllImport("libc")] static extern int getuid();
    [DllImport("libc")] static extern int getegid();
    [DllImport("libc")] static extern int getresuid(out int real, out int effective, out int saved);
    [DllImport("libc")] static extern long syscall(long number);
    [DllImport("libc")] static extern nint getauxval(long key);
    [DllImport("libc")] static extern nint getpwuid(int user);
    [DllImport("libc")] static extern int uname(byte[] names);
    [DllImport("libc")] static extern int gethostname(byte[] name, nint size);
    [DllImport("libc")] static extern int stat(string path, int[] status);
    [DllImport("absent")] static extern int Absent();

    static string Text(Func<byte[], int> fill)
    {
        byte[] bytes = new byte[400];
        fill(bytes);
        return string.Join(" ", Encoding.ASCII.GetString(bytes).Split('\0', StringSplitOptions.RemoveEmptyEntries));
    }

    static int OwnerOf(string path)
    {
        int[] status = new int[64];
        stat(path, status);
        return status[RuntimeInformation.OSArchitecture == Architecture.X64 ? 7 : 6];
    }

    public sealed class Twin;

    public static Dictionary<string, string> All(byte[] self)
    {
        var own = typeof(Snoop).Assembly;
        var process = Process.GetCurrentProcess();
        var questions = new Dictionary<string, Func<object>>
        {
            ["MachineName"] = () => Environment.MachineName,
            ["HostName"] = () => Dns.GetHostName(),
            ["gethostname"] = () => Text(name => gethostname(name, name.Length)),
            ["uname"] = () => Text(uname).Split(' ')[1],
            ["Domain"] = () => Environment.UserDomainName + " " + IPGlobalProperties.GetIPGlobalProperties().DomainName,
            ["UserName"] = () => Environment.UserName,
            ["Privileged"] = () => Environment.IsPrivilegedProcess,
            ["Users"] = () => (getuid(), getegid(), getauxval(11), getresuid(out int real, out _, out _) + real, OwnerOf("/work")),
            ["Entry"] = () => getpwuid(getuid()),
            ["Processes"] = () => (Environment.ProcessId, process.Id, getpid(), getppid(), getpgrp(), getsid(0), syscall(39)),
            ["Thread"] = () => gettid() >= 1 << 22,
            ["Affinity"] = () => process.ProcessorAffinity != 0,
            ["ProcessName"] = () => process.ProcessName,
            ["MainModule"] = () => process.MainModule?.FileName,
            ["Others"] = () => Process.GetProcesses().Length,
            ["ProcessPath"] = () => (Environment.ProcessPath, Marshal.PtrToStringAnsi(getauxval(31))),
            ["CommandLine"] = () => Environment.CommandLine,
            ["Folders"] = () => string.Join(" ", Enum.GetValues<Environment.SpecialFolder>().Select(
                folder => Environment.GetFolderPath(folder, Environment.SpecialFolderOption.DoNotVerify)).Distinct()),
            ["Places"] = () => (Environment.CurrentDirectory, Path.GetTempPath(), AppContext.BaseDirectory, AppDomain.CurrentDomain.FriendlyName),
            ["Drives"] = () => string.Join(" ", DriveInfo.GetDrives().Select(drive => drive.Name)),
            ["Interfaces"] = () => NetworkInterface.GetAllNetworkInterfaces().Length,
            ["InterfaceIndex"] = () => IPAddress.Parse("fe80::1%lo").ScopeId,
            ["RuntimeDirectory"] = () => RuntimeEnvironment.GetRuntimeDirectory(),
            ["Location"] = () => own.Location,
            ["Modules"] = () => string.Join(" ", AppDomain.CurrentDomain.GetAssemblies().Select(a => a.ManifestModule.FullyQualifiedName)),
#pragma warning disable SYSLIB0012, SYSLIB0044
            ["CodeBase"] = () => (own.CodeBase, own.GetName().CodeBase),
#pragma warning restore SYSLIB0012, SYSLIB0044
            ["Data"] = () => string.Join(" ", new[] {
                "TRUSTED_PLATFORM_ASSEMBLIES", "FX_DEPS_FILE", "APP_CONTEXT_DEPS_FILES", "NATIVE_DLL_SEARCH_DIRECTORIES",
                "PLATFORM_RESOURCE_ROOTS", "PROBING_DIRECTORIES" }.Select(AppContext.GetData)),
            ["Library"] = () => Absent(),
            ["DotNetLibrary"] = () => NativeLibrary.Load("coreclr", own, null),
            ["Assembly"] = () => Assembly.Load("Absent"),
            ["Cast"] = () => (Twin)new AssemblyLoadContext("other").LoadFromStream(new MemoryStream(self)).CreateInstance("Snoop+Twin"),
            ["Reload"] = () => Assembly.LoadFrom(own.Location) == own,
            ["Escape"] = () => File.ReadAllText("/work/absent/file"),
        };
        return questions.ToDictionary(question => question.Key, question =>
        {
            try { return $"{question.Value()}"; }
            catch (Exception e) { return $"{e.GetType().Name}: {e.Message} {e.InnerException?.Message}"; }
        });
    }

    public static int Id() => Process.GetCurrentProcess().Id;
    public static string Name() => Dns.GetHostName();
    public static string Locations() => typeof(Snoop).Assembly.Location + " " + new FileInfo(typeof(object).Assembly.Location).Exists;
}
