// Passes a pinned string to code that expects a buffer with its count in the four bytes before it.
// finding: header-write
using System;
using System.Runtime.InteropServices;

static class CountedText
{
    public static nint Allocate(string text)
    {
        nint chars = Marshal.AllocHGlobal(4 + 2 * text.Length) + 4;
        Marshal.Copy(text.ToCharArray(), 0, chars, text.Length);
        SetCount(chars, text.Length);
        return chars;
    }

    public static void Free(nint chars) => Marshal.FreeHGlobal(chars - 4);

    static void SetCount(nint chars, int count)
    {
        Marshal.WriteInt32(chars, -4, count); // <- here
    }

    public static string Squeeze(nint chars, int count)
    {
        int kept = 0;
        for (int i = 0; i < count; i++)
        {
            short unit = Marshal.ReadInt16(chars, 2 * i);
            if (unit != ' ')
                Marshal.WriteInt16(chars, 2 * kept++, unit);
        }
        SetCount(chars, kept);
        return Marshal.PtrToStringUni(chars, kept);
    }
}

static class Program
{
    static void Main()
    {
        string number = string.Join(' ', 4000, 1234, 5678);
        nint copy = CountedText.Allocate(number);
        Console.WriteLine(CountedText.Squeeze(copy, number.Length));
        CountedText.Free(copy);

        GCHandle pin = GCHandle.Alloc(number, GCHandleType.Pinned);
        Console.WriteLine(CountedText.Squeeze(pin.AddrOfPinnedObject(), number.Length));
        pin.Free();
    }
}
