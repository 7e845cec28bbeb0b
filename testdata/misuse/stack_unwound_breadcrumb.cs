// Links a breadcrumb on each parser frame into a list. An exception unwinds the frames without unlinking them.
// finding: dangling-stack
using System;

unsafe struct Crumb
{
    public Crumb* Outer;
    public int Position;
}

sealed unsafe class Parser(string text)
{
    Crumb* innermost;
    int position;

    public int List()
    {
        var crumb = new Crumb { Outer = innermost, Position = position++ };
        innermost = &crumb;
        int sum = 0;
        while (text[position] != ']')
        {
            if (text[position] == '[')
                sum += List();
            else if (char.IsAsciiDigit(text[position]))
                sum += text[position++] - '0';
            else
                throw new FormatException($"unexpected {text[position]}");
        }
        position++;
        innermost = crumb.Outer;
        return sum;
    }

    public int OpenedAt()
    {
        return innermost->Position; // <- here
    }
}

static class Program
{
    static void Main()
    {
        foreach (string text in new[] { "[1[23]4]", "[1[2[x]]]" })
        {
            var parser = new Parser(text);
            try
            {
                Console.WriteLine(parser.List());
                continue;
            }
            catch (FormatException error)
            {
                Console.WriteLine(error.Message);
            }
            Console.WriteLine($"in the list at {parser.OpenedAt()}");
        }
    }
}
