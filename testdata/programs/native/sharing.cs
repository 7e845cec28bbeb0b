// Memory, descriptors, streams, the environment and errno are the same for a program and a library.
// library: sharing.c
using System;
using System.IO;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

static unsafe partial class Program
{
    const string Library = "sharing";

    [DllImport(Library)] static extern int take(void* block);
    [DllImport(Library)] static extern bool has_room(void* block, nuint size);
    [DllImport(Library)] static extern string doubled(nint text);
    [DllImport(Library)] static extern byte* filled(nuint size);
    [DllImport(Library)] static extern void release_with(nint release, void* block);
    [DllImport(Library)] static extern SafeFileHandle pipe_with(string text);
    [DllImport(Library)] static extern long size_of(SafeFileHandle file);
    [DllImport(Library)] static extern void print_to(nint file, string text);
    [DllImport(Library)] static extern nint variable(string name);
    [DllImport(Library)] static extern void set_variable(string name);
    [DllImport(Library)] static extern int last_error();
    [DllImport(Library)] static extern int length_of(string text);
    [DllImport(Library)] static extern void call_at_exit(nint callback);
    [DllImport(Library)] static extern nint does_nothing();
    [DllImport(Library)] static extern void print_unflushed();
    [DllImport(Library, SetLastError = true)] static extern int fail_with(int code);
    [DllImport(Library, EntryPoint = "last_error", SetLastError = true)] static extern int ErrorAtEntry();
    [DllImport(Library, EntryPoint = "fail_with")] static extern int FailQuietly(int code);
    [LibraryImport(Library, EntryPoint = "fail_with", SetLastError = true)] private static partial int Generated(int code);
    [DllImport("libc")] static extern nint fopen(string path, string mode);
    [DllImport("libc")] static extern int fclose(nint file);
    [DllImport("libc")] static extern nint getenv(string name);
    [DllImport("libc")] static extern int setenv(string name, string value, int replaces);
    [DllImport("libc")] static extern void* malloc(nuint size);
    [DllImport("libc")] static extern void free(void* block);
    [DllImport("libdl.so.2")] static extern nint dlsym(nint library, string name);

    static byte* Marked(void* block, byte mark)
    {
        *(byte*)block = mark;
        return (byte*)block;
    }

    static void ShareMemory()
    {
        // These come before any library is loaded.
        byte* small = Marked(NativeMemory.Alloc(1), 1);
        byte* large = Marked(NativeMemory.Alloc(1 << 20), 2);
        byte* aligned = Marked(NativeMemory.AlignedAlloc(4096, 4096), 3);
        nint text = Marshal.StringToCoTaskMemUTF8("ab");
        Console.WriteLine($"{has_room(large, 1 << 20)} {take(small)} {take(large)} {take(aligned)} {doubled(text)}");

        byte* grown = (byte*)NativeMemory.Realloc(filled(10), 1 << 20);
        Console.WriteLine($"{grown[9]} {take(Marked(malloc(5), 4))}");
        Marshal.FreeHGlobal((nint)grown);
        free(NativeMemory.Alloc(10));
        release_with(NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "free"), NativeMemory.Alloc(10));

        // What the library frees is used again.
        long before = Environment.WorkingSet;
        for (int i = 0; i < 4000; i++)
            take(NativeMemory.AllocZeroed(60000));
        Console.WriteLine(Environment.WorkingSet - before < 120 << 20);
    }

    static void ShareFiles()
    {
        using (var reader = new StreamReader(new FileStream(pipe_with("through a pipe"), FileAccess.Read)))
            Console.WriteLine(reader.ReadToEnd());
        nint file = fopen("shared.txt", "w");
        print_to(file, "żółw");
        fclose(file);
        using SafeFileHandle handle = File.OpenHandle("shared.txt");
        Console.WriteLine($"{File.ReadAllText("shared.txt")} {size_of(handle)}");
        handle.Dispose();
        foreach (SafeFileHandle unusable in new[] { handle, null })
        {
            try { size_of(unusable); } catch (Exception e) { Console.WriteLine(e.GetType().Name); }
        }
    }

    static void ShareErrors()
    {
        fail_with(13);
        FailQuietly(2);
        Console.WriteLine($"{Marshal.GetLastSystemError()} {Marshal.GetLastPInvokeError()}");
        Generated(5);
        int generated = Marshal.GetLastPInvokeError();
        last_error();
        Marshal.SetLastSystemError(17);
        int seen = last_error();
        Console.WriteLine($"{generated} {seen} {ErrorAtEntry()}");
    }

    static void Main()
    {
        ShareMemory();
        ShareFiles();
        ShareErrors();
        set_variable("FIRST");
        setenv("SECOND", "from C#", 1);
        foreach (nint value in new[] { getenv("FIRST"), variable("SECOND"), variable("TZ") })
            Console.WriteLine(Marshal.PtrToStringUTF8(value));
        foreach (string text in new[] { null, "", "\ud800", new string('語', 160), new string('語', 161), new string('a', 100000) })
            Console.Write(length_of(text) + " ");
        nint main = NativeLibrary.GetMainProgramHandle();
        Console.WriteLine(dlsym(main, "cos") == NativeLibrary.GetExport(main, "cos"));
        call_at_exit(does_nothing());
        print_unflushed();
    }
}
