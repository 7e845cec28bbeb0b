using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.IO.Compression;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Threading;
using System.Threading.Tasks;
using Microsoft.Win32.SafeHandles;

public static class Faulty
{
    static readonly List<object> hoard = [];

    public static int Healthy(int size)
    {
        var all = new List<string>();
        for (int i = 0; i < size; i++) all.Add(i.ToString());
        return all.Count;
    }

    public static void Spin() { while (true) { } }
    public static void SpinInFinally() { try { throw new Exception(); } finally { Spin(); } }
    public static void SpinCatching() { while (true) try { Spin(); } catch { } }
    public static void Sleep() => Thread.Sleep(Timeout.Infinite);
    public static Task Hang() => new TaskCompletionSource().Task;
    public static void IgnoreToken(CancellationToken token) => Spin();
    public static void DeriveKey() => Rfc2898DeriveBytes.Pbkdf2("word", new byte[8], int.MaxValue, HashAlgorithmName.SHA256, 32);
    public static void ReadInput() => Console.ReadLine();
    public static void ReadPipe()
    {
        var pipe = new AnonymousPipeServerStream(PipeDirection.In);
        hoard.Add(pipe);
        new FileStream(new SafeFileHandle(pipe.SafePipeHandle.DangerousGetHandle(), false), FileAccess.Read).ReadByte();
    }
    public static void Accept()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        _ = listener.AcceptSocketAsync();
        var other = new TcpListener(IPAddress.Loopback, 0);
        other.Start();
        other.AcceptSocket();
    }
    public static void AwaitChild() => Process.Start("/bin/sleep", "1000").WaitForExit();
    public static Task Polite(CancellationToken token) => Task.Delay(Timeout.Infinite, token);

    public static void Hoard() { while (true) hoard.Add(new byte[1000]); }
    public static void HoardLarge() => hoard.Add(new long[1 << 28]);
    public static void HoardNative() { while (true) Marshal.AllocHGlobal(1 << 20); }
    public static void HoardHandles() { while (true) GCHandle.Alloc(null); }
    public static void HoardStreams() { while (true) { var s = new DeflateStream(Stream.Null, CompressionLevel.Optimal); hoard.Add(s); s.WriteByte(1); } }
    public static void HoardCode()
    {
        while (true)
        {
            var method = new DynamicMethod("m", typeof(int), [typeof(int)]);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            for (int i = 0; i < 2000; i++) { il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Mul_Ovf); }
            il.Emit(OpCodes.Ret);
            var code = method.CreateDelegate<Func<int, int>>();
            hoard.Add(code);
            code(1);
        }
    }
    public static void HoardAssemblies() { while (true) AssemblyBuilder.DefineDynamicAssembly(new("a"), AssemblyBuilderAccess.Run); }
    // These stop by themselves at several times the limit, and hold little of that in the managed heap.
    public static void HoardTypes()
    {
        var all = new[] { typeof(int), typeof(long), typeof(byte), typeof(char), typeof(bool), typeof(short), typeof(string), typeof(object) };
        for (int i = 0; i < 1 << 13; i++)
            typeof(Tuple<,,,,>).MakeGenericType(all[i & 7], all[i >> 3 & 7], all[i >> 6 & 7], all[i >> 9 & 7], all[i >> 12 & 7]).GetMethods();
    }
    public static void HoardInterned() { for (int i = 0; i < 3000; i++) string.Intern(new string('x', 1000) + i); }
    public static void HoardMetadata()
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new("a"), AssemblyBuilderAccess.Run).DefineDynamicModule("a");
        var data = new byte[100_000];
        for (int i = 0; i < 300; i++) module.DefineInitializedData("d" + i, data, FieldAttributes.Static);
    }
    public static void HoardVariables() { var text = new string('x', 100_000); for (int i = 0; i < 300; i++) Environment.SetEnvironmentVariable("v" + i, text); }
    public static void HoardThreads() { for (int i = 0; i < 15_000; i++) hoard.Add(new Thread(Sleep)); }
    public static void Forget() => hoard.Clear();
    public static void StartThreads() { while (true) new Thread(Sleep).Start(); }

    public static int Recurse() => Recurse() + 1;
    public static void RecurseElsewhere() => Task.Factory.StartNew(Recurse, TaskCreationOptions.LongRunning).Wait();
    public static void Exit() => Environment.Exit(3);
    public static void ExitElsewhere() { new Thread(Exit).Start(); Sleep(); }
    public static void FailFast() => Environment.FailFast("gave up");
    public static void ThrowElsewhere() { new Thread(() => throw new FormatException("lost")) { IsBackground = true }.Start(); Sleep(); }
    public static unsafe int Wild() => *(int*)0x7654_3210_0000_0000;
    public static void WildInGo() => Marshal.FreeHGlobal(0x1234_5678);
    public static unsafe void WildCall() => ((delegate*<void>)0x1234_5678)();
    public static unsafe void BreakHeap()
    {
        var all = new object[4];
        hoard.Add(all);
        object victim = all[1] = new int[1];
        **(nint**)System.Runtime.CompilerServices.Unsafe.AsPointer(ref victim) = 0x1234_5678;
        GC.Collect();
    }

    // What a runtime leaves open is for Close to free.
    public static void Litter(string folder)
    {
        hoard.Add(File.OpenRead(Path.Combine(folder, "inside.txt")));
        hoard.Add(MemoryMappedFile.CreateNew(null, 1 << 20).CreateViewAccessor());
        hoard.Add(new GZipStream(new MemoryStream(), CompressionMode.Decompress));
        hoard.Add(new Timer(_ => { }, null, 1, 1));
        new Thread(Sleep).Start();
        Marshal.AllocHGlobal(1 << 20);
    }
}

public static class World
{
    public static string Read(string path) => File.ReadAllText(path);
    public static void Write(string path) => File.WriteAllText(path, "written");
    public static void Delete(string path) => File.Delete(path);
    public static void Move(string from, string to) => File.Move(from, to);
    public static void MoveFolder(string from, string to) => Directory.Move(from, to);
    static Mutex mutex;
    public static bool TakeMutex() => (mutex ??= new Mutex(false, "shared")).WaitOne(10);
    public static void MakeFolder(string path) => Directory.CreateDirectory(path);
    public static void Link(string path, string target) => File.CreateSymbolicLink(path, target);
    public static void Chmod(string path) => File.SetUnixFileMode(path, UnixFileMode.UserRead);
    public static void Touch(string path) => File.SetLastWriteTime(path, new DateTime(2001, 1, 1));
    public static string List(string path) => string.Join(' ', Directory.GetFileSystemEntries(path).Order());
    public static string Enter(string path) { Directory.SetCurrentDirectory(path); return Directory.GetCurrentDirectory(); }
    public static string LoadFrom(string path) => Assembly.LoadFrom(path).GetName().Name;
    public static string Dependency(string plugin, string name) => new System.Runtime.Loader.AssemblyDependencyResolver(plugin).ResolveAssemblyToPath(new(name));
    public static int ReadDescriptor(int number) => RandomAccess.Read(new SafeFileHandle(number, false), new byte[1], 0);
    public static string Variable(string name) => Environment.GetEnvironmentVariable(name);
    public static void Echo() { Console.Write(Console.In.ReadToEnd()); Console.Error.Write("!"); }
    public static string Fetch(int port) => new StreamReader(new TcpClient("127.0.0.1", port).GetStream()).ReadToEnd();
    public static bool SeesLoopback() => IPGlobalProperties.GetIPGlobalProperties().GetUnicastAddresses().Any(a => a.Address.Equals(IPAddress.Loopback));
    public static void WatchNetwork() => NetworkChange.NetworkAddressChanged += delegate { };
    public static string Log(string message) { new DefaultTraceListener().WriteLine(message); return message; }
    public static int Start(string program, string arguments)
    {
        using var child = Process.Start(program, arguments);
        child.WaitForExit();
        return child.ExitCode;
    }
    public static void Kill(int pid) => Process.GetProcessById(pid).Kill();
}
