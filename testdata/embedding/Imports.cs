using System;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

public static unsafe partial class Imports
{
    struct Entry { public int id; public string Name; }
    [StructLayout(LayoutKind.Sequential)] class Settings { public int Level; }
    struct Pair { public int A, B; }
    delegate int Callback(int value);
    delegate bool Check(string text);

    class Token() : SafeHandleZeroOrMinusOneIsInvalid(true)
    {
        protected override bool ReleaseHandle() => Free(handle);
    }

    // Each Go function serves an import of both kinds.
    [DllImport("host")] static extern string Upper(string text);
    [DllImport("host")] static extern void Double(int[] values, int count);
    [DllImport("host")] static extern bool Divide(int a, int b, out int quotient, ref Pair log);
    [DllImport("host")] static extern int Visit(Callback callback);
    [DllImport("host")] static extern Token Open();
    [DllImport("host")] static extern long Use(Token token);
    [DllImport("libhost.so", SetLastError = true)] static extern int Refuse();
    [DllImport("host")] static extern string Join(string[] words, int count);

    [LibraryImport("host", EntryPoint = "Upper", StringMarshalling = StringMarshalling.Utf8)] private static partial string Upper8(string text);
    [LibraryImport("host", EntryPoint = "Upper", StringMarshalling = StringMarshalling.Utf16)] private static partial string Upper16(string text);
    [LibraryImport("host", EntryPoint = "Double")] private static partial void Double2(Span<int> values, int count);
    [LibraryImport("host", EntryPoint = "Divide")] [return: MarshalAs(UnmanagedType.Bool)] private static partial bool Divide2(int a, int b, out int quotient, ref Pair log);
    [LibraryImport("host", EntryPoint = "Visit")] private static partial int Visit2(Callback callback);
    [LibraryImport("host", EntryPoint = "Visit")] private static partial int Visit3(delegate* unmanaged<int, int> callback);
    [LibraryImport("host", EntryPoint = "Open")] private static partial Token Open2();
    [LibraryImport("host", EntryPoint = "Use")] private static partial long Use2(Token token);
    [LibraryImport("host", EntryPoint = "Refuse", SetLastError = true)] private static partial int Refuse2();
    [LibraryImport("host", EntryPoint = "Join", StringMarshalling = StringMarshalling.Utf8)] private static partial string Join2(string[] words, int count);
    [LibraryImport("host", EntryPoint = "Append", StringMarshalling = StringMarshalling.Utf8)] private static partial void Append8(out string text);
    [LibraryImport("host", EntryPoint = "Append", StringMarshalling = StringMarshalling.Utf16)] private static partial void Append16(ref string text);

    [DllImport("host")] static extern bool Free(nint handle);
    [DllImport("host")] static extern void Fill(StringBuilder buffer, int capacity);
    [DllImport("host")] static extern void Append(StringBuilder text);
    [DllImport("host")] static extern Entry Rename(Entry entry, Settings settings);
    [DllImport("host")] public static extern void Fail(bool panics);
    [DllImport("host")] public static extern void Wait();
    [DllImport("host")] public static extern int Recurse(int depth);
    [DllImport("host", EntryPoint = "Upper")] static extern string Misfit(double number);
    [DllImport("host")] static extern void Absent();
    [DllImport("other")] static extern void Elsewhere();

    [UnmanagedCallersOnly] static int Negate(int value) => -value;

    static string Failure(Action action)
    {
        try { action(); return "nothing"; }
        catch (Exception e) { return $"{e.GetType().Name}: {e.Message}"; }
    }

    public static void Main()
    {
        Console.WriteLine($"{Upper("żółw")} {Upper8("żółw")} {Upper16("żółw")}");
        int[] values = [1, 2, 3];
        Double(values, 3);
        Double2(values, 2);
        Console.WriteLine(string.Join(' ', values));
        var log = new Pair { A = 1 };
        Console.WriteLine($"{Divide(7, 2, out int first, ref log)} {first} {Divide2(7, 0, out int second, ref log)} {second} {log.A} {log.B}");
        Callback square = value => { GC.Collect(); return value * value; };
        Console.WriteLine($"{Visit(square)} {Visit2(square)} {Visit3(&Negate)} {Failure(() => Visit(_ => throw new FormatException("mine")))}");
        Token token = Open(), other = Open2();
        Console.WriteLine($"{Use(token)} {Use2(other)}");
        token.Dispose();
        Console.WriteLine(Failure(() => Use(token)).Split(':')[0]);
        Console.WriteLine($"{Refuse()} {Marshal.GetLastPInvokeError()} {Refuse2()} {Marshal.GetLastPInvokeError()}");
        Console.WriteLine($"{Join(["a", "ż"], 2)} {Join2(["a", "ż"], 2)}");
        Append8(out string marks);
        Append16(ref marks);
        Console.WriteLine(marks);
        var buffer = new StringBuilder(16);
        Fill(buffer, 16);
        Append(buffer);
        var settings = new Settings { Level = 1 };
        var entry = Rename(new Entry { id = 4, Name = "old" }, settings);
        Console.WriteLine($"{buffer} {entry.id} {entry.Name} {settings.Level}");
        Check check = text => text == "żółw";
        var pointer = Marshal.GetFunctionPointerForDelegate(check);
        fixed (byte* text = "żółw"u8)
            Console.WriteLine($"{((delegate* unmanaged<byte*, int>)pointer)(text)} {Marshal.GetDelegateForFunctionPointer<Check>(pointer) == check}");
        foreach (Action failing in new Action[] { () => Fail(false), () => Fail(true), () => Misfit(1), Absent, Elsewhere })
            Console.WriteLine(Failure(failing));
        GC.KeepAlive(other);
    }
}
