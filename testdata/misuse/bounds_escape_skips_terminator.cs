// A lexer stops at a string's terminator, but an escape at the very end makes it step over it.
// finding: out-of-bounds
using System;
using System.Collections.Generic;

static unsafe class Lexer
{
    public static List<string> Words(string line)
    {
        var words = new List<string>();
        fixed (char* start = line)
        {
            char* at = start;
            while (*at != '\0')
            {
                while (*at == ' ')
                    at++;
                char* word = at;
                at = EndOfWord(at);
                if (at != word)
                    words.Add(line.Substring((int)(word - start), (int)(at - word)));
            }
        }
        return words;
    }

    static char* EndOfWord(char* at)
    {
        bool quoted = false;
        while (true)
        {
            char next = *at; // <- here
            if (next == '\0' || next == ' ' && !quoted)
                return at;
            quoted ^= next == '"';
            at += next == '\\' ? 2 : 1;
        }
    }
}

static class Program
{
    static void Main()
    {
        foreach (string argument in new[] { "\"two words\"", @"one\ word", @"folder\" })
            Console.WriteLine(string.Join('|', Lexer.Words("copy " + argument)));
    }
}
