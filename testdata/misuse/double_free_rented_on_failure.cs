// A parser gives its rented array back before it throws, and its asynchronous caller gives it back as well.
// finding: double-free
using System;
using System.Buffers;
using System.IO;
using System.Threading.Tasks;

static class Program
{
    static readonly ArrayPool<char> Pool = ArrayPool<char>.Shared;

    static int Depth(char[] text, int length)
    {
        int depth = 0, deepest = 0;
        foreach (char next in text.AsSpan(0, length))
        {
            depth += next switch { '(' => 1, ')' => -1, _ => 0 };
            deepest = Math.Max(deepest, depth);
        }
        if (depth == 0)
            return deepest;
        Pool.Return(text);
        throw new FormatException("unbalanced");
    }

    static async Task<string> Measure(TextReader input)
    {
        char[] text = Pool.Rent(5000);
        int length = await input.ReadBlockAsync(text);
        await Task.Yield();
        string answer;
        try
        {
            answer = $"depth {Depth(text, length)}";
        }
        catch (FormatException)
        {
            answer = "rejected";
        }
        Pool.Return(text); // <- here
        return answer;
    }

    static async Task Main()
    {
        Console.WriteLine(await Measure(new StringReader("(a (b c) (d (e)))")));
        Console.WriteLine(await Measure(new StringReader("(a (b c)")));
    }
}
