// Loading libraries, and calls in both directions through delegates and function pointers.
// libc: function pointers
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;

static class Aliased
{
    static Aliased() => NativeLibrary.SetDllImportResolver(typeof(Aliased).Assembly, (name, _, path) =>
    {
        if (name != "alias")
            return 0;
        Console.WriteLine($"resolving {name} with {path}");
        return NativeLibrary.Load("libc.so.6");
    });

    [DllImport("alias"), DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)] public static extern int abs(int value);
}

static unsafe class Program
{
    struct Pair { public int Key; public float Weight; }
    struct Named { public string Name; public bool IsOn; }
    struct RawNamed { public byte* Name; public int IsOn; }
    delegate int Length(string text);
    delegate double Power(double x, double y);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int Close(int fd);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate int WideLength(string text);
    delegate int Format(StringBuilder into, nint size, string format, int number, string text);
    delegate int ComparePairs(ref Pair left, in Pair right);
    delegate int CompareNames(in nint left, in nint right);
    delegate int CompareNamed([In] ref Named left, [In] ref Named right);
    delegate int CompareWith(int* left, int* right, nint context);
    delegate bool Visit(string text, [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 2), In, Out] int[] values, int count, ref bool flag, out string answer);
    delegate int Describe(Named named, double scale);

    [DllImport("libc")] static extern void qsort([In, Out] Pair[] items, nint count, nint size, ComparePairs compare);
    [DllImport("libc")] static extern void qsort([In, Out] string[] items, nint count, nint size, CompareNames compare);
    [DllImport("libc")] static extern void qsort([In, Out] Named[] items, nint count, nint size, CompareNamed compare);
    [DllImport("libc")] static extern void qsort(void* items, nint count, nint size, delegate* unmanaged[Cdecl]<int*, int*, int> compare);
    [DllImport("libc")] static extern void qsort(byte[] items, nint count, nint size, nint compare);
    [DllImport("libc")] static extern void qsort_r(int[] items, nint count, nint size, CompareWith compare, nint context);
    [DllImport("libc")] static extern int* bsearch(in int key, int* items, nint count, nint size, delegate* unmanaged[Cdecl]<int*, int*, int> compare);
    [DllImport("libc")] static extern int strcmp(nint left, nint right);
    [DllImport("libdl.so.2")] static extern nint dlopen(string name, int flags);
    [DllImport("libdl.so.2")] static extern nint dlsym(nint library, string name);
    [DllImport("libdl.so.2")] static extern nint dlerror();
    [DllImport("late")] static extern long labs(long value);
    [DllImport("libc")] static extern double cos(double x);

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])] static int Ascending(int* left, int* right) => left->CompareTo(*right);
    [UnmanagedCallersOnly] static int FirstUnits(ushort* text) => text[0] + text[1];
    [UnmanagedCallersOnly] static int DescribeRaw(RawNamed named, double scale) => (int)(scale * (named.Name[0] + named.IsOn));

    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no failure"); }
        catch (Exception failure) { Console.WriteLine(failure.GetType().Name); }
    }

    static T Function<T>(nint library, string name) => Marshal.GetDelegateForFunctionPointer<T>(NativeLibrary.GetExport(library, name));

    static void Loading()
    {
        Console.WriteLine(Aliased.abs(-3) + Aliased.abs(-4));
        Fails(() => labs(-1));
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) => name == "late" ? NativeLibrary.GetMainProgramHandle() : 0;
        Console.WriteLine(labs(-1L << 40));
        Fails(() => cos(0));
        Fails(() => Marshal.Prelink(typeof(Program).GetMethod("cos", BindingFlags.NonPublic | BindingFlags.Static)));
        Fails(() => NativeLibrary.Load("libabsent.so"));
        nint libc = NativeLibrary.Load("libc", typeof(Program).Assembly, null);
        Fails(() => NativeLibrary.GetExport(libc, "absent"));
        Console.WriteLine($"{NativeLibrary.TryLoad("absent", out _)} {NativeLibrary.TryGetExport(libc, "absent", out _)} {libc == NativeLibrary.Load("libc.so.6")}");
        Console.WriteLine($"{dlsym(dlopen("libc.so.6", 2), "getpid") == NativeLibrary.GetExport(libc, "getpid")} {dlsym(0, "getpid") != 0}");
        dlerror(); // Its first call would clear the error, on .NET.
        Console.WriteLine($"{dlopen("libabsent.so", 2)} {dlerror() != 0} {dlerror() != 0}");
        NativeLibrary.Free(libc);
    }

    static void Calling()
    {
        nint libc = NativeLibrary.Load("libc.so.6"), libm = NativeLibrary.Load("libm.so.6"), strlen = NativeLibrary.GetExport(libc, "strlen");
        Length length = Function<Length>(libc, "strlen");
        Console.WriteLine($"{length("żółw")} {Marshal.GetFunctionPointerForDelegate(length) == strlen} {length.Method.Name} {length.DynamicInvoke("ab")}");
        Console.WriteLine($"{Function<Power>(libm, "pow")(2, 10)} {Function<Close>(libc, "close")(-1)} {Marshal.GetLastPInvokeError()}");
        var text = new StringBuilder(32);
        Console.WriteLine($"{Function<Format>(libc, "snprintf")(text, 32, "%03d %s", 7, "up")} {text}");
        fixed (byte* five = "three\0"u8)
            Console.WriteLine($"{((delegate* unmanaged<byte*, nuint>)strlen)(five)} {((delegate* unmanaged<string, int>)strlen)("ż")}");
        Console.WriteLine(((delegate* unmanaged[Cdecl]<float, int, float>)NativeLibrary.GetExport(libm, "ldexpf"))(1.5f, 3));
        long total = 0;
        var functions = new[] { "abs", "toupper", "ffs" }.Select(name => NativeLibrary.GetExport(libc, name)).ToArray();
        for (int i = 0; i < 30000; i++)
            total += ((delegate* unmanaged[SuppressGCTransition]<int, int>)functions[i % 3])(i % 128) + length("abc");
        Console.WriteLine(total);

        Console.WriteLine(Marshal.GetDelegateForFunctionPointer<WideLength>((nint)(delegate* unmanaged<ushort*, int>)&FirstUnits)("ż\u0001"));
        Console.WriteLine(Marshal.GetDelegateForFunctionPointer<Describe>((nint)(delegate* unmanaged<RawNamed, double, int>)&DescribeRaw)(new Named { Name = "A", IsOn = true }, 0.5));
    }

    static void CallingBack()
    {
        Pair[] pairs = [.. Enumerable.Range(0, 9).Select(i => new Pair { Key = i * 5 % 3, Weight = i })];
        qsort(pairs, pairs.Length, sizeof(Pair), (ref Pair left, in Pair right) => left.Key - right.Key);
        Console.WriteLine(string.Join(' ', pairs.Select(pair => $"{pair.Key}:{pair.Weight}")));
        string[] words = ["pear", "żuk", "apple", "fig"];
        qsort(words, words.Length, sizeof(nint), (in nint left, in nint right) => { GC.Collect(); return strcmp(left, right); });
        Named[] named = [.. words.Select(word => new Named { Name = word, IsOn = word.Length == 3 })];
        qsort(named, named.Length, Marshal.SizeOf<Named>(), (ref Named left, ref Named right) => string.CompareOrdinal(right.Name, left.Name));
        Console.WriteLine(string.Join(' ', words.Concat(named.Select(each => each.Name + each.IsOn))));
        int* numbers = stackalloc[] { 9, -1, 4, 7 };
        qsort(numbers, 4, 4, &Ascending);
        Console.WriteLine($"{bsearch(7, numbers, 4, 4, &Ascending) - numbers} {bsearch(8, numbers, 4, 4, &Ascending) == null}");
        int[] items = [1, 3, 2];
        bool hasCaller = false;
        qsort_r(items, 3, 4, (left, right, sign) => { hasCaller = new StackTrace().ToString().Contains("CallingBack()"); return (int)sign * (*left - *right); }, -1);
        byte[] cells = "cc\0aa\0bb\0"u8.ToArray();
        qsort(cells, 3, 3, NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "strcmp"));
        Console.WriteLine($"{string.Join(' ', items)} {hasCaller} {Encoding.ASCII.GetString(cells).Replace('\0', '.')}");

        Visit visit = (string text, int[] values, int count, ref bool flag, out string answer) =>
        {
            (answer, flag, values[1]) = (text + values.Length, !flag, values[0]);
            return true;
        };
        int isOn = 0;
        nint given;
        fixed (byte* word = "hi\0"u8)
            Console.WriteLine(((delegate* unmanaged<byte*, int*, int, int*, nint*, int>)Marshal.GetFunctionPointerForDelegate(visit))(word, numbers, 3, &isOn, &given));
        Console.WriteLine($"{numbers[1]} {isOn} {Marshal.PtrToStringUTF8(given)}");
        Marshal.FreeCoTaskMem(given);
        Describe describe = (value, scale) => (int)(scale * value.Name.Length) + (value.IsOn ? 100 : 0);
        fixed (byte* word = "four\0"u8)
            Console.WriteLine(((delegate* unmanaged<RawNamed, double, int>)Marshal.GetFunctionPointerForDelegate(describe))(new RawNamed { Name = word, IsOn = 5 }, 2.5));
        GC.KeepAlive(visit);
        GC.KeepAlive(describe);
    }

    static void Main()
    {
        Loading();
        Calling();
        CallingBack();
    }
}
