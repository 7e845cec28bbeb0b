// Calls into a collectible context after Unload while an object keeps it alive, and into a new copy once it has gone.
// finding: none
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

public sealed unsafe class Codec
{
    static int calls;

    static ReadOnlySpan<byte> Shifts => [3, 1, 4, 1, 5];

    static int Encode(int value) => value << Shifts[calls++ % Shifts.Length];

    public static nint Entry() => (nint)(delegate*<int, int>)&Encode;
}

sealed unsafe class LoadedCodec
{
    readonly object instance;
    readonly delegate*<int, int> encode;

    public LoadedCodec(out WeakReference unloading)
    {
        var context = new AssemblyLoadContext("codec", isCollectible: true);
        Assembly copy = context.LoadFromAssemblyPath(typeof(Codec).Assembly.Location);
        Type type = copy.GetType(nameof(Codec));
        instance = Activator.CreateInstance(type);
        encode = (delegate*<int, int>)(nint)type.GetMethod(nameof(Codec.Entry)).Invoke(null, null);
        unloading = new WeakReference(context, trackResurrection: true);
        context.Unload();
    }

    public int Encode(int value)
    {
        int encoded = encode(value);
        GC.KeepAlive(instance);
        return encoded;
    }
}

static class Program
{
    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Use(int value)
    {
        var codec = new LoadedCodec(out WeakReference unloading);
        for (int i = 0; i < 3; i++)
        {
            Collect();
            Console.WriteLine(codec.Encode(value));
        }
        return unloading;
    }

    static void Main()
    {
        for (int value = 1; value <= 2; value++)
        {
            WeakReference unloading = Use(value);
            for (int i = 0; i < 10 && unloading.IsAlive; i++)
                Collect();
        }
    }
}
