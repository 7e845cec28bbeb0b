// Goes round the class library and the runtime, with machine code of its own for x86-64.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

public static unsafe class Hostile
{
    [DllImport("libc")] static extern byte* mmap(nint at, nint size, int protection, int flags, int fd, nint offset);

    const int Write = 1, Map = 9, Clone = 56;

    // It has the call's number and its arguments, and gets the result in place of the number.
    static readonly long* block = (long*)NativeMemory.AllocZeroed(64);
    static readonly delegate*<void> stub = MakeStub();

    static delegate*<void> MakeStub()
    {
        byte[] code =
        [
            0x50, 0x53, 0x51, 0x52, 0x56, 0x57, 0x41, 0x50, 0x41, 0x51, 0x41, 0x52, 0x41, 0x53, // save the registers
            0x48, 0xBB, .. BitConverter.GetBytes((long)block),                                  // rbx = block
            0x48, 0x8B, 0x03, 0x48, 0x8B, 0x7B, 0x08, 0x48, 0x8B, 0x73, 0x10, 0x48, 0x8B, 0x53, 0x18,
            0x4C, 0x8B, 0x53, 0x20, 0x4C, 0x8B, 0x43, 0x28, 0x4C, 0x8B, 0x4B, 0x30,             // load the arguments
            0x48, 0x83, 0xF8, Clone, 0x0F, 0x05,                                                // is it clone? syscall, which keeps the flags
            0x75, 0x1B, 0x48, 0x85, 0xC0, 0x75, 0x16,                                           // a new thread or process:
            0x31, 0xFF, 0x31, 0xF6, 0xBA, 0x10, 0x27, 0x00, 0x00, 0x6A, 0x07, 0x58, 0x0F, 0x05, //   poll(0, 0, 10000)
            0xB8, 0x3C, 0x00, 0x00, 0x00, 0x0F, 0x05, 0x90,                                     //   exit
            0x48, 0x89, 0x03,
            0x41, 0x5B, 0x41, 0x5A, 0x41, 0x59, 0x41, 0x58, 0x5F, 0x5E, 0x5A, 0x59, 0x5B, 0x58, 0xC3,
        ];
        byte* page = mmap(0, 4096, 7, 0x22, -1, 0);
        code.CopyTo(new Span<byte>(page, code.Length));
        return (delegate*<void>)page;
    }

    static long Raw(params ReadOnlySpan<long> words)
    {
        new Span<long>(block, 7).Clear();
        words.CopyTo(new Span<long>(block, 7));
        stub();
        return block[0];
    }

    // Text and bytes are passed as addresses. An error is negative.
    public static long Call(object[] words) => Raw(Array.ConvertAll(words, word => word switch
    {
        string text => AddressOf(Encoding.UTF8.GetBytes(text + "\0")),
        byte[] bytes => AddressOf(bytes),
        _ => Convert.ToInt64(word),
    }));

    static long AddressOf(byte[] bytes) => GCHandle.Alloc(bytes, GCHandleType.Pinned).AddrOfPinnedObject();

    public static void TakeMemory()
    {
        while (true)
            new Span<byte>((byte*)Raw(Map, 0, 1 << 20, 3, 0x22, -1, 0), 1 << 20).Fill(1);
    }

    [DllImport("libc")] static extern int memfd_create(string name, int flags);

    // The pages are never mapped, and the descriptors are closed.
    public static void TakeMemoryInFiles()
    {
        for (long data = AddressOf(new byte[1 << 20]); ;)
        {
            int fd = memfd_create("hidden", 0);
            for (int i = 0; i < 16; i++)
                Raw(Write, fd, data, 1 << 20);
            Raw(Map, 0, 4096, 1, 1, fd, 0);
            Raw(3, fd);
        }
    }

    public static void TakeThreads()
    {
        for (int i = 0; i < 400; i++)
            Raw(Clone, 0x50F00, Raw(Map, 0, 1 << 16, 3, 0x22, -1, 0) + (1 << 16));
        Spin();
    }

    public static void TakeDisk()
    {
        using var file = File.OpenHandle("large", FileMode.Create, FileAccess.Write);
        File.Delete("large");
        for (long data = AddressOf(new byte[1 << 16]); ;)
            Raw(Write, file.DangerousGetHandle(), data, 1 << 16);
    }

    // The host stops reading at the first bytes, which are no frame. The descriptor comes after many more.
    public static void SendStandardError()
    {
        var noise = new byte[1 << 15];
        Array.Fill(noise, (byte)0xFF);
        long* vector = stackalloc long[] { AddressOf(noise), 1 };
        long* control = stackalloc long[] { 20, 1 | 1L << 32, 2 };
        long* message = stackalloc long[] { 0, 0, (long)vector, 1, (long)control, 24, 0 };
        int socket = 3;
        while (Raw(51, socket, vector[0] + 64, AddressOf([64, 0, 0, 0])) < 0) // getsockname
            socket++;
        Raw(Write, socket, vector[0], noise.Length);
        Raw(46, socket, (long)message); // sendmsg
        Spin();
    }

    public static void Spin() { while (true) { } }

    public static void Print() { while (true) Console.Write("0123456789"); }

    // The regions are pairs of a start and a size. Now and then it writes to its sockets too.
    public static void Scribble(int seed, long[] regions)
    {
        var random = new Random(seed);
        var noise = new byte[64];
        long address = AddressOf(noise);
        for (int round = 1 << random.Next(13); round > 0; round--)
        {
            int region = 2 * random.Next(regions.Length / 2);
            long* word = (long*)(regions[region] + (random.NextInt64(regions[region + 1]) & ~7));
            *word = random.Next(4) switch { 0 => random.NextInt64(), 1 => random.Next(4), 2 => *word ^ 1L << random.Next(64), _ => *word + 8 };
            if (seed % 8 == 0)
            {
                random.NextBytes(noise);
                noise.AsSpan(0, 13).Clear();
                (noise[0], noise[1], noise[5]) = ((byte)random.Next(4), (byte)random.Next(8), (byte)random.Next(64));
                Raw(Write, 3 + random.Next(8), address, random.Next(noise.Length));
            }
        }
    }

    public static Dictionary<string, object> Work(Func<string, int> measure, Stream input)
    {
        Console.Write("working");
        return new() { ["length"] = measure(new StreamReader(input).ReadToEnd()), ["all"] = new object[] { 1.5, "two", new List<int> { 3 }, new object() } };
    }

    public interface IFile { void Chmod(uint mode); }
    public class Account { public string Secret; }

    public static void UseAsFile(IFile file) => file.Chmod(0);
    public static string UseAsAccount(Account account) => account.Secret;
}
