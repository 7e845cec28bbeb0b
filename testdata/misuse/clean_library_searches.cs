// The class library searches, compares and converts blocks of every small size, with nothing to spare after them.
// finding: none
using System;
using System.Buffers;
using System.Buffers.Text;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

[SkipLocalsInit]
static unsafe class Program
{
    static readonly SearchValues<byte> Separators = SearchValues.Create(",;:|/"u8);

    static long Bytes(int length, int skew)
    {
        var block = (byte*)NativeMemory.Alloc((nuint)(skew + length + 1));
        byte* start = block + skew;
        var text = new Span<byte>(start, length);
        text.Fill((byte)'k');
        text[^1] = (byte)';';
        start[length] = 0;

        long sum = MemoryMarshal.CreateReadOnlySpanFromNullTerminated(start).Length;
        sum += Marshal.PtrToStringUTF8((nint)start).Length + new string((sbyte*)start).Length;
        sum += text.IndexOf((byte)';') + text.LastIndexOf((byte)'k') + text.IndexOfAny(Separators) + text.IndexOf("k;"u8);
        sum += text.Count((byte)'k') + text.CommonPrefixLength(text.ToArray()) + (Ascii.IsValid(text) ? 1 : 0);
        Span<byte> encoded = stackalloc byte[Base64.GetMaxEncodedToUtf8Length(length)];
        Base64.EncodeToUtf8(text, encoded, out _, out int written);
        NativeMemory.Free(block);
        return sum + encoded[written - 1];
    }

    // The buffer goes on after the terminator, and that part is never written.
    static long Chars(int length)
    {
        char* start = stackalloc char[length + 20];
        var text = new Span<char>(start, length);
        text.Fill('é');
        start[length] = '\0';
        long sum = new string(start).Length + Encoding.UTF8.GetByteCount(text);

        nint exact = Marshal.StringToHGlobalUni(text.ToString());
        sum += Marshal.PtrToStringUni(exact).Length;
        Marshal.FreeHGlobal(exact);

        byte* narrow = stackalloc byte[length + 40];
        new Span<byte>(narrow, length).Fill((byte)'n');
        narrow[length] = 0;
        return sum + Marshal.PtrToStringAnsi((nint)narrow).Length;
    }

    static void Main()
    {
        long bytes = 0, chars = 0;
        for (int length = 1; length <= 70; length++)
        {
            bytes += Bytes(length, length % 5);
            chars += Chars(length);
        }
        Console.WriteLine($"{bytes} {chars}");
    }
}
