// Trims a finished program by a few bytes with Realloc, which seldom moves it, and keeps the old entry pointer.
// finding: use-after-free
using System;
using System.Runtime.InteropServices;

enum Op : byte { Push, Add, Multiply, Halt }

sealed unsafe class Code(int capacity) : IDisposable
{
    byte* bytes = (byte*)NativeMemory.Alloc((nuint)capacity);
    int length;

    public byte* Here => bytes + length;

    public void Emit(Op op) => bytes[length++] = (byte)op;

    public void Push(byte operand)
    {
        Emit(Op.Push);
        bytes[length++] = operand;
    }

    public void Trim() => bytes = (byte*)NativeMemory.Realloc(bytes, (nuint)length);

    public void Dispose() => NativeMemory.Free(bytes);
}

static unsafe class Program
{
    static int Execute(byte* at)
    {
        int* top = stackalloc int[8];
        while (true)
        {
            var op = (Op)(*at++); // <- here
            if (op == Op.Halt)
                return top[-1];
            if (op == Op.Push)
            {
                *top++ = *at++;
                continue;
            }
            top--;
            top[-1] = op == Op.Add ? top[-1] + *top : top[-1] * *top;
        }
    }

    static void Main()
    {
        using var code = new Code(12);
        byte* entry = code.Here;
        code.Push(3);
        code.Push(4);
        code.Emit(Op.Add);
        code.Push(6);
        code.Emit(Op.Multiply);
        code.Emit(Op.Halt);
        Console.WriteLine(Execute(entry));
        code.Trim();
        Console.WriteLine(Execute(entry));
    }
}
