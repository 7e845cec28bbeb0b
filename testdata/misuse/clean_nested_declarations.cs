// Scrambled references declare their target once each, by an interior pointer. One is still declared at exit.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Vitro;

readonly unsafe struct Scrambled
{
    static readonly ulong Key = 0x2F6E_19C3_7A55_0B18;
    readonly ulong bits;

    public Scrambled(int* target)
    {
        // Skipping the declarations would be a finding, so this also tests the mode that is reported.
        if (Pointers.GetPointerSafety() == PointerSafety.Strict)
            Pointers.DeclareReachable(target);
        bits = ulong.RotateLeft((ulong)target ^ Key, 17);
    }

    public int* Target => (int*)(ulong.RotateRight(bits, 17) ^ Key);

    public int* Release() => Pointers.GetPointerSafety() == PointerSafety.Strict ? (int*)Pointers.UndeclareReachable(Target) : Target;
}

static unsafe class Program
{
    static Scrambled settings;

    static int* Squares(int count)
    {
        var values = (int*)NativeMemory.Alloc((nuint)count, sizeof(int));
        for (int i = 0; i < count; i++)
            values[i] = i * i;
        return values;
    }

    static (Scrambled, Scrambled) Share(int* target) => (new Scrambled(target), new Scrambled(target));

    static void Main()
    {
        (Scrambled first, Scrambled second) = Share(Squares(8) + 3);
        Console.WriteLine(*first.Target + second.Target[4]);
        first.Release();
        GC.Collect();
        Console.WriteLine(string.Join(' ', new Span<int>(second.Target - 3, 8).ToArray()));

        int* recovered = second.Release();
        recovered[-3] = 100;
        Console.WriteLine(recovered[-3] + recovered[1]);
        NativeMemory.Free(recovered - 3);

        settings = new Scrambled(Squares(4));
        Console.WriteLine(settings.Target[3]);
    }
}

namespace Vitro
{
    enum PointerSafety { Relaxed, Preferred, Strict }

    static unsafe class Pointers
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static PointerSafety GetPointerSafety() => PointerSafety.Relaxed;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void DeclareReachable(void* pointer) { }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void* UndeclareReachable(void* pointer) => pointer;
    }
}
