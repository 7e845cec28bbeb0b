// Hands a buffer to a command interpreter by printing its address into the command.
// finding: hidden-pointer
// check: --pointer-safety=strict
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;

sealed class Interpreter
{
    readonly Dictionary<string, long> variables = [];

    long Evaluate(string word) => word[0] switch
    {
        '@' => long.Parse(word.AsSpan(1), NumberStyles.HexNumber),
        '$' => variables[word[1..]],
        _ => long.Parse(word),
    };

    public void Run(string command)
    {
        switch (command.Split(' '))
        {
            case ["let", var name, var value]:
                variables[name] = Evaluate(value);
                break;
            case ["add", var name, var value]:
                variables[name] += Evaluate(value);
                break;
            case ["store", var address, var value]:
                Marshal.WriteInt64((nint)Evaluate(address), Evaluate(value)); // <- here
                break;
        }
    }
}

static class Program
{
    static void Main()
    {
        nint result = Marshal.AllocHGlobal(sizeof(long));
        var interpreter = new Interpreter();
        interpreter.Run("let total 40");
        interpreter.Run("add total 2");
        interpreter.Run($"store @{result:x} $total");
        Console.WriteLine(Marshal.ReadInt64(result));
        Marshal.FreeHGlobal(result);
    }
}
