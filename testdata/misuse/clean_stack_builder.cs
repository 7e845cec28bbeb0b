// A text builder starts in an uninitialized stack buffer, grows into pooled arrays, and is passed down by reference.
// finding: none
using System;
using System.Buffers;
using System.Runtime.CompilerServices;

ref struct TextBuilder(Span<char> initial)
{
    Span<char> chars = initial;
    char[] rented;
    int length;

    public void Append(scoped ReadOnlySpan<char> text)
    {
        while (!text.TryCopyTo(chars[length..]))
            Grow();
        length += text.Length;
    }

    public void Append<T>(T value, string format) where T : ISpanFormattable
    {
        int written;
        while (!value.TryFormat(chars[length..], out written, format, null))
            Grow();
        length += written;
    }

    void Grow()
    {
        char[] larger = ArrayPool<char>.Shared.Rent(2 * chars.Length);
        chars.CopyTo(larger);
        char[] previous = rented;
        chars = rented = larger;
        if (previous != null)
            ArrayPool<char>.Shared.Return(previous, clearArray: true);
    }

    public string Finish()
    {
        string text = chars[..length].ToString();
        if (rented != null)
            ArrayPool<char>.Shared.Return(rented);
        this = default;
        return text;
    }
}

[InlineArray(3)]
struct Path3
{
    int first;
}

[SkipLocalsInit]
static class Program
{
    static ReadOnlySpan<char> Trimmed(ReadOnlySpan<char> text) => text.TrimStart('0');

    static void Outline(ref TextBuilder builder, Path3 path, int depth)
    {
        Span<char> digits = stackalloc char[8];
        foreach (int number in path[..depth])
        {
            number.TryFormat(digits, out int written, "D4");
            builder.Append(Trimmed(digits[..written]));
            builder.Append(".");
        }
        builder.Append(depth * 1.5m, " 0.0 ");
        for (int child = 1; depth < 3 && child <= 2; child++)
        {
            path[depth] = child;
            Outline(ref builder, path, depth + 1);
        }
    }

    static void Main()
    {
        for (int day = 0; day < 2; day++)
        {
            var builder = new TextBuilder(stackalloc char[20]);
            Outline(ref builder, default, 0);
            builder.Append(new DateOnly(2024, 2, 26).AddDays(day), "yyyy-MM-dd");
            Console.WriteLine(builder.Finish());
        }
    }
}
