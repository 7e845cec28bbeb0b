// Each form of parameter and result, seen from the native side through memcpy and its kin.
// libc: arguments of every kind
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

static unsafe class Program
{
    struct Point { public int X, Y; }
    struct Mixed { public bool Flag; public char Letter; public fixed byte Raw[3]; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 6)] public string Name; [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)] public short[] Pair; }
    struct Named { public string Name; public int Rank; }
    struct Truth { public bool Value; }
    struct Dated { public DateTime When; }
    struct Hooked { public Unary Hook; [MarshalAs(UnmanagedType.BStr)] public string Note; }
    struct Quotient { public int Whole, Rest; }
    struct LongQuotient { public long Whole, Rest; }
    [StructLayout(LayoutKind.Auto)] struct Loose { public int A; public long B; }
    [StructLayout(LayoutKind.Sequential)] class Plain { public int A, B; }
    [StructLayout(LayoutKind.Sequential)] class Flagged { public int A; public bool B; }
    enum Level : short { Low = -3 }
    delegate int Unary(int value);

    sealed class Block : SafeHandleZeroOrMinusOneIsInvalid
    {
        public Block() : base(true) { }
        protected override bool ReleaseHandle() { Console.WriteLine("released"); Marshal.FreeHGlobal(handle); return true; }
    }
    sealed class Unmakable(int unused) : SafeHandleZeroOrMinusOneIsInvalid(unused > 0) { protected override bool ReleaseHandle() => true; }
    sealed class Critical() : CriticalHandleZeroOrMinusOneIsInvalid { protected override bool ReleaseHandle() { NativeMemory.Free((void*)handle); return true; } }

    sealed class Shouter(string cookie) : ICustomMarshaler
    {
        public static ICustomMarshaler GetInstance(string cookie) { Console.WriteLine($"instance for '{cookie}'"); return new Shouter(cookie); }
        public nint MarshalManagedToNative(object value) => Marshal.StringToHGlobalAnsi(((string)value).ToUpperInvariant() + cookie);
        public object MarshalNativeToManaged(nint native) => "<" + Marshal.PtrToStringAnsi(native) + ">";
        public void CleanUpNativeData(nint native) { Console.WriteLine("cleaned " + Marshal.PtrToStringAnsi(native)); Marshal.FreeHGlobal(native); }
        public void CleanUpManagedData(object value) { }
        public int GetNativeDataSize() => -1;
    }

    const string C = "libc", Copy = "memcpy";
    [DllImport(C, EntryPoint = Copy)] static extern void Ansi(byte[] to, string from, nint size);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Unicode)] static extern void Wide(byte[] to, string from, nint size);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Auto)] static extern void Auto(byte[] to, string from, nint size);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Unicode)] static extern void Utf8(byte[] to, [MarshalAs(UnmanagedType.LPUTF8Str)] string from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Counted(byte[] to, [MarshalAs(UnmanagedType.BStr)] string from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Bools(byte[] to, bool[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void SmallBools(byte[] to, [MarshalAs(UnmanagedType.LPArray, ArraySubType = UnmanagedType.U1)] bool[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Chars(byte[] to, char[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Grid(byte[] to, short[,] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Structure(byte[] to, in Mixed from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Date(out double to, in Dated from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Identifier(byte[] to, [MarshalAs(UnmanagedType.LPStruct)] Guid from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Class(byte[] to, Flagged from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(out Mixed to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(ref bool to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(out char to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(Plain to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(Flagged to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(Point[] to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Into(bool[] to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Back([In, Out] Flagged to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Back([In, Out] Point[] to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Back([Out] bool[] to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Back([Out] char[] to, byte[] from, nint size);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Unicode)] static extern void WideInto(StringBuilder to, string from, nint size);
    [DllImport(C, EntryPoint = Copy, CharSet = CharSet.Unicode)] static extern void WideInto(char[] to, string from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Take(out string to, in nint from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Take([MarshalAs(UnmanagedType.LPArray, SizeConst = 2)] out int[] to, in nint from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Take(out Flagged to, in nint from, nint size);
    [DllImport(C, EntryPoint = Copy)] static extern void Peek(out nint to, ref Unary from, nint size);
    [DllImport(C, EntryPoint = "memmove")] static extern nint Address(int[] array, nint from, nint size);
    [DllImport(C, EntryPoint = "labs")] static extern nint Address(string text);
    [DllImport(C, EntryPoint = "labs")] static extern nint Address(Plain plain);
    [DllImport(C, EntryPoint = "labs")] static extern nint Address(StringBuilder builder);
    [DllImport(C, EntryPoint = "labs")] static extern nint Address(HandleRef reference);
    [DllImport(C, EntryPoint = "labs")] static extern nint Address(Unary function);
    [DllImport(C, EntryPoint = "labs")] static extern Unary Function(nint pointer);
    [DllImport(C, EntryPoint = "abs")] static extern int Number(bool value);
    [DllImport(C, EntryPoint = "abs")] static extern int Number(Level value);
    [DllImport(C, EntryPoint = "abs")] static extern int Number(Truth value);
    [DllImport(C, EntryPoint = "abs")] static extern bool IsSet(int value);
    [DllImport(C, EntryPoint = "abs")] static extern Truth AsTruth(int value);
    [DllImport(C, EntryPoint = "abs")] [return: MarshalAs(UnmanagedType.U1)] static extern bool LowByteIsSet(int value);
    [DllImport(C, EntryPoint = "toupper", PreserveSig = false)] static extern void Status(int value);
    [DllImport(C)] static extern char toupper(char letter);
    [DllImport(C)] static extern Quotient div(int x, int y);
    [DllImport(C)] static extern LongQuotient ldiv(long x, long y);
    [DllImport(C)] static extern string strdup(string text);
    [DllImport(C)] static extern void strcat(StringBuilder to, string text);
    [DllImport(C, EntryPoint = "strcat")] static extern void AppendToCopy([In] StringBuilder to, string text);
    [DllImport(C, EntryPoint = "strdup")] static extern Plain Duplicate(byte[] bytes);
    [DllImport(C, EntryPoint = "strdup")]
    [return: MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Shouter), MarshalCookie = "!")]
    static extern string Shout([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Shouter), MarshalCookie = "!")] string text);
    [DllImport(C)] static extern Block malloc(nint size);
    [DllImport(C)] static extern int posix_memalign(out Block block, nint alignment, nint size);
    [DllImport(C)] static extern void strcpy(Block to, string text);
    [DllImport(C)] static extern int strlen(SafeHandle text);
    [DllImport(C)] static extern Critical calloc(nint count, nint size);
    [DllImport(C)] static extern int strlen(Critical text);
    [DllImport(C, EntryPoint = "malloc")] static extern Unmakable Unmade(nint size);
    [DllImport(C, SetLastError = true)] static extern int close(int fd);
    [DllImport(C, SetLastError = true)] static extern int getpid();
    [DllImport(C, EntryPoint = "rmdir")] static extern int QuietRemove(string path);
    [DllImport(C, EntryPoint = "abs")] static extern int Refused(Loose value);
    [DllImport(C, EntryPoint = "abs")] static extern int Refused(Span<byte> value);
    [DllImport(C, EntryPoint = "abs")] static extern int Refused(int? value);
    [DllImport(C, EntryPoint = "abs")] static extern int Refused(object value);
    [DllImport(C, EntryPoint = "abs")] static extern int Refused(int[][] value);
    [DllImport(C, EntryPoint = "abs")] static extern int[] Refused(int value);

    static void Show(string what, int size, Action<byte[], nint> copy)
    {
        var bytes = new byte[size];
        copy(bytes, size);
        Console.WriteLine($"{what}: {Convert.ToHexString(bytes)}");
    }

    static void Fails(Action action)
    {
        try { action(); Console.WriteLine("no failure"); }
        catch (Exception failure) { Console.WriteLine(failure.GetType().Name); }
    }

    static nint Allocate(params int[] values)
    {
        nint block = Marshal.AllocCoTaskMem(4 * values.Length);
        Marshal.Copy(values, 0, block, values.Length);
        return block;
    }

    static void Outward()
    {
        Show("ansi", 7, (to, size) => Ansi(to, "żó\ud800"[..2] + "ab", size));
        Show("half a pair", 4, (to, size) => Ansi(to, "\ud800", size));
        Show("wide", 6, (to, size) => Wide(to, "żó", size));
        Show("auto", 3, (to, size) => Auto(to, "ab", size));
        Show("utf-8", 5, (to, size) => Utf8(to, "😀", size));
        Show("counted", 6, (to, size) => Counted(to, "ab", size));
        Show("bools", 8, (to, size) => Bools(to, [false, true], size));
        Show("small bools", 2, (to, size) => SmallBools(to, [false, true], size));
        Show("chars", 2, (to, size) => Chars(to, ['a', 'b'], size));
        Show("accented chars", 6, (to, size) => Chars(to, [.. "ż😀"], size));
        Show("grid", 8, (to, size) => Grid(to, new short[,] { { 1, 2 }, { 3, 4 } }, size));
        Show("identifier", 16, (to, size) => Identifier(to, new Guid("00112233-4455-6677-8899-aabbccddeeff"), size));
        Show("class", 8, (to, size) => Class(to, new Flagged { A = 7, B = true }, size));
        Show("structure", 18, (to, size) =>
        {
            var value = new Mixed { Flag = true, Letter = 'x', Name = "too long", Pair = [1, 2] };
            value.Raw[2] = 9;
            Structure(to, value, size);
            Into(out Mixed again, to, size);
            Console.WriteLine($"{again.Flag} {again.Letter} {again.Raw[2]} {again.Name} {again.Pair[1]}");
        });
        Date(out double days, new Dated { When = new DateTime(2000, 1, 1, 12, 0, 0) }, 8);
        Console.WriteLine(days);
        int[] pinned = GC.AllocateArray<int>(1, pinned: true);
        Console.WriteLine($"in place: {Address(pinned, 0, 0) == (nint)Unsafe.AsPointer(ref pinned[0])}, empty: {Address([], 0, 0) != 0}");
        Console.WriteLine($"null: {Address(null, 0, 0)} {Address((string)null)} {Address((Plain)null)} {Address((StringBuilder)null)} {Address((Unary)null)} {Function(0) == null}");
        Console.WriteLine($"{Address(new HandleRef(pinned, 42))} {Number(true)} {Number(Level.Low)} {Number(new Truth { Value = true })} {toupper('q')}");
    }

    static void Inward()
    {
        byte[] bytes = [65, 0, 0, 0, 66, 0, 0, 0];
        bool flag = false;
        Into(ref flag, bytes, 4);
        Into(out char letter, bytes, 1);
        Console.WriteLine($"{flag} {letter} {IsSet(256)} {LowByteIsSet(256)} {AsTruth(4).Value}");
        var (plain, flagged, points, bools, chars) = (new Plain(), new Flagged(), new Point[1], new bool[2], new char[2]);
        Into(plain, bytes, 8);
        Into(flagged, bytes, 8);
        Into(points, bytes, 8);
        Into(bools, bytes, 8);
        Console.WriteLine($"by default: {plain.B} {flagged.B} {points[0].Y} {bools[1]}");
        Back(flagged, bytes, 8);
        Back(points, bytes, 8);
        Back(bools, bytes, 8);
        Back(chars, "hi"u8.ToArray(), 2);
        Console.WriteLine($"when asked: {flagged.B} {points[0].Y} {bools[1]} {new string(chars)}");
        char[] accented = [.. "....."];
        Back(accented, "żów"u8.ToArray(), 5);
        Console.WriteLine(string.Join(' ', Array.ConvertAll(accented, each => (int)each)));
        var builder = new StringBuilder("ż", 16);
        strcat(builder, "ółw");
        AppendToCopy(builder, "lost");
        Console.WriteLine(builder);
        WideInto(builder, "ćma", 8);
        WideInto(chars, "ść", 4);
        Console.WriteLine($"{builder} {new string(chars)} {strdup("gęś")} {Duplicate([1, 1, 1, 1, 2, 2, 2, 0]).B:X}");
        Take(out string text, Marshal.StringToCoTaskMemUTF8("taken"), 8);
        Take(out int[] numbers, Allocate(3, 4), 8);
        Take(out Flagged made, Allocate(5, 1), 8);
        Console.WriteLine($"{text} {string.Join(',', numbers)} {made.A} {made.B} {div(-7, 2).Whole} {div(-7, 2).Rest} {ldiv(1L << 40, 7).Whole} {ldiv(1L << 40, 7).Rest}");
        Console.WriteLine(Shout("one") + Shout("two"));
    }

    static void Handles()
    {
        Block block = malloc(16);
        strcpy(block, "four");
        Console.WriteLine(strlen(block));
        block.Dispose();
        Fails(() => strlen(block));
        Fails(() => strlen((SafeHandle)null));
        Fails(() => Unmade(1));
        Console.WriteLine($"{posix_memalign(out block, 256, 1)} {block.DangerousGetHandle() % 256}");
        block.Dispose();
        using Critical critical = calloc(1, 1);
        Console.WriteLine(strlen(critical));

        Unary twice = value => 2 * value;
        Peek(out nint pointer, ref twice, 8);
        Console.WriteLine($"{pointer == Address(twice)} {(object)Function(pointer) == (object)twice}");
        nint native = Marshal.AllocHGlobal(Marshal.SizeOf<Hooked>());
        Marshal.StructureToPtr(new Hooked { Hook = twice, Note = "a\0b" }, native, false);
        Hooked hooked = Marshal.PtrToStructure<Hooked>(native);
        Console.WriteLine($"{(*(delegate* unmanaged<int, int>*)native)(4)} {hooked.Hook(5)} {hooked.Note.Length}");
        Marshal.DestroyStructure<Hooked>(native);
        Marshal.FreeHGlobal(native);
        GC.KeepAlive(twice);
    }

    static void Errors()
    {
        int[] seen = new int[5];
        close(-1);
        (seen[0], seen[1]) = (Marshal.GetLastPInvokeError(), Marshal.GetLastWin32Error());
        QuietRemove("absent");
        seen[2] = Marshal.GetLastPInvokeError();
        QuietRemove("absent");
        seen[3] = Marshal.GetLastSystemError();
        getpid();
        seen[4] = Marshal.GetLastPInvokeError();
        Console.WriteLine(string.Join(' ', seen.Select(Marshal.GetPInvokeErrorMessage).Select(text => $"[{text}]")));
        Fails(() => Status(1));
        Fails(() => Status(unchecked((int)0x80070057)));
        Fails(() => Status(unchecked((int)0x80004005)));
        Fails(() => Refused(new Loose()));
        Fails(() => Refused(Span<byte>.Empty));
        Fails(() => Refused((int?)1));
        Fails(() => Refused(new object()));
        Fails(() => Refused(new int[1][]));
        Fails(() => Refused(1));
    }

    static void Main()
    {
        Outward();
        Inward();
        Handles();
        Errors();
    }
}
