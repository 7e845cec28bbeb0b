using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Uri))]

namespace Shop;

[StructLayout(LayoutKind.Explicit, Pack = 4, Size = 16)]
public struct Price
{
    public const double Unknown = double.NaN, Whole = 1;
    public const string Label = "\"é\"\n", Lone = "\ud800";
    [FieldOffset(0)] public long Cents;
    [FieldOffset(8), MarshalAs(UnmanagedType.U1)] public bool value;

    public long Doubled() => Cents * 2;
}

[Obsolete("Use a cart.", DiagnosticId = "S1")]
public sealed class Basket<T> : IDisposable where T : class, IComparable<T>
{
    readonly List<T> items = new();

    public T First => items[0];
    public event Action Emptied { add { } remove { } }
    void IDisposable.Dispose() { }
    public int Depth(int n) => n == 0 ? 0 : Depth(n - 1);
    public int Height(int levels) => levels == 0 ? 0 : Height(levels - 1);

    public enum Size : byte { Small = 1 }
}

public static class Till
{
    static ReadOnlySpan<byte> Coins => [1, 2, 5];

    [DllImport("libc", EntryPoint = "puts", SetLastError = true)]
    static extern int Print([MarshalAs(UnmanagedType.LPStr)] string text, int copies = 1);

    public static object Pick<U>(Dictionary<string, U[]> shelves, bool named, int[,] grid) =>
        named ? shelves["top"][grid[0, 1]] : null;

    public static int Parse(string text)
    {
        try
        {
            return int.Parse(text);
        }
        catch (FormatException) when (text.Length > 3)
        {
            return -1;
        }
        catch (OverflowException)
        {
            return 1000;
        }
        finally
        {
            Console.WriteLine(new Price().Doubled() * 0.5f);
        }
    }
}
