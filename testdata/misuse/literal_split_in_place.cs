// Splits connection settings in place, as strtok does. The fallback settings are a constant.
// finding: literal-write
using System;
using System.Collections.Generic;

unsafe ref struct FieldSplitter(char* text, char separator)
{
    char* next = text;

    public char* Next()
    {
        if (*next == '\0')
            return null;
        char* field = next;
        while (*next != '\0' && *next != separator)
            next++;
        if (*next == separator)
            *next++ = '\0'; // <- here
        return field;
    }
}

static unsafe class Program
{
    const string Fallback = "store=memory;" + "retries=3";

    static Dictionary<string, string> Parse(string settings)
    {
        var values = new Dictionary<string, string>();
        fixed (char* text = settings)
        {
            var splitter = new FieldSplitter(text, ';');
            for (char* field = splitter.Next(); field != null; field = splitter.Next())
            {
                string[] pair = new string(field).Split('=');
                values[pair[0]] = pair[1];
            }
        }
        return values;
    }

    // Trim returns the same string when there is nothing to remove.
    static string Choose(string given) => (given ?? Fallback).Trim();

    static void Main()
    {
        foreach (string given in new[] { " store=disk;retries=5;mode=append ", null })
            Console.WriteLine(Parse(Choose(given))["store"]);
    }
}
