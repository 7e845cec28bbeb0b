// Keeps a plug-in's function pointer in a local, which does not keep the plug-in loaded.
// finding: dangling-function
using System;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

public static unsafe class Program
{
    public static int Entry(int value) => value + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Load()
    {
        var context = new AssemblyLoadContext("plug-in", isCollectible: true);
        Type plugin = context.LoadFromAssemblyPath(typeof(Program).Assembly.Location).GetType(nameof(Program));
        nint entry = plugin.GetMethod(nameof(Entry)).MethodHandle.GetFunctionPointer();
        context.Unload();
        return entry;
    }

    static void Main()
    {
        var entry = (delegate*<int, int>)Load();
        for (int i = 0; i < 8; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine(entry(2)); // <- here
    }
}
