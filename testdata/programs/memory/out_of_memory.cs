// What cannot be had is an exception that the program survives.
using System;
using System.Runtime.InteropServices;

Attempt("the largest array of large structs", () => GC.KeepAlive(new Page[Array.MaxLength]));
Attempt("an array past the longest", () => GC.KeepAlive(new byte[int.MaxValue]));
Attempt("a string past the longest", () => GC.KeepAlive(new string('x', int.MaxValue)));
Attempt("native memory", () => Marshal.AllocHGlobal(nint.MaxValue));
Attempt("a native library", () => Missing());
Attempt("a native library by name", () => NativeLibrary.Load("no_such_library"));
Console.WriteLine(NativeLibrary.TryLoad("no_such_library", typeof(Page).Assembly, null, out _));
Console.WriteLine(new byte[1 << 20].Length);

static void Attempt(string label, Action action)
{
    try { action(); Console.WriteLine($"{label}: given"); }
    catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}"); }
}

[DllImport("no_such_library")] static extern int Missing();

[StructLayout(LayoutKind.Sequential, Size = 4096)] struct Page { }
