// A small machine calls through function pointers stored untyped, with variance, generics and struct arguments.
// finding: none
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;

record struct Span3(long Low, long Middle, long High);

class Animal
{
    public override string ToString() => GetType().Name;
}

sealed class Otter : Animal;

unsafe struct Machine
{
    public void** Next;
    public long* Top;
}

static class Operations<T> where T : INumber<T>
{
    public static T Twice(T value) => value + value;
}

static unsafe class Program
{
    static void Push(ref Machine machine) => *++machine.Top = (long)*machine.Next++;

    static void Apply(ref Machine machine) => *machine.Top = ((delegate*<long, long>)*machine.Next++)(*machine.Top);

    static void Add(ref Machine machine)
    {
        machine.Top--;
        machine.Top[0] += machine.Top[1];
    }

    static Span3 Widen(Span3 range, in double by, out bool grew)
    {
        grew = by > 0;
        return range with { Low = range.Low - (long)by, High = range.High + (long)by };
    }

    static Otter Adopt(IEnumerable<object> candidates) => new();

    static T First<T>(List<T> items) => items[0];

    static T CallFirst<T>(List<T> items) => ((delegate*<List<T>, T>)&First<T>)(items);

    static int Peek(void* address) => *(int*)address;

    static int* Same(int* address) => address;

    static Animal Fetch(delegate*<string[], Animal> source) => source([]);

    static void Main()
    {
        delegate*<ref Machine, void> push = &Push, apply = &Apply, add = &Add;
        void*[] code = [push, (void*)(-20), apply, (delegate*<long, long>)&Math.Abs, apply, (delegate*<long, long>)&Operations<long>.Twice, push, (void*)2, add, null];
        long* stack = stackalloc long[4];
        fixed (void** start = code)
        {
            var machine = new Machine { Next = start, Top = stack - 1 };
            while (*machine.Next != null)
                ((delegate*<ref Machine, void>)*machine.Next++)(ref machine);
        }
        Console.WriteLine(stack[0]);

        delegate*<Span3, in double, out bool, Span3> widen = &Widen;
        Console.WriteLine($"{widen(new Span3(1, 2, 3), 2.0, out bool grew)} {grew}");

        Console.WriteLine(Fetch(&Adopt));
        Console.WriteLine($"{CallFirst([new Otter()])} {CallFirst([1.5])} {CallFirst([("a", 1)])}");

        // C# converts pointer parameters and results as it does references.
        int value = 8;
        delegate*<int*, int> peek = &Peek;
        delegate*<int*, void*> same = &Same;
        Console.WriteLine(peek((int*)same(&value)));

        var parse = (delegate*<string, int>)typeof(int).GetMethod("Parse", [typeof(string)]).MethodHandle.GetFunctionPointer();
        Console.WriteLine(parse("77"));

        delegate* unmanaged<double, float, double> scale = &Scale;
        Console.WriteLine(Marshal.GetDelegateForFunctionPointer<Scaler>((nint)scale)(3, 0.5f));
    }

    delegate double Scaler(double value, float factor);

    [UnmanagedCallersOnly]
    static double Scale(double value, float factor) => value * factor;
}
