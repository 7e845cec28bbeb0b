// Gets pointers back from the marshaller and from emitted code, where no instruction of the program derived them.
// finding: none
// check: --pointer-safety=strict
using System;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

struct Packet
{
    public bool Last;
    public nint Payload;
    [MarshalAs(UnmanagedType.LPUTF8Str)] public string Topic;
}

static unsafe class Program
{
    delegate int Order(byte** left, byte** right);

    [DllImport("libc")] static extern nint memcpy(ref bool to, ref bool from, nuint size);
    [DllImport("libc")] static extern void qsort([In, Out] string[] names, nuint count, nuint size, Order order);

    static void Main()
    {
        // A bool has one byte, but its native copy has four.
        bool from = true, to = false;
        memcpy(ref to, ref from, sizeof(int));
        Console.WriteLine(to);

        string[] names = ["pear", "apple", "fig"];
        qsort(names, 3, (nuint)sizeof(nint), (left, right) => **left - **right);
        Console.WriteLine(string.Join(' ', names));

        var payload = (int*)NativeMemory.Alloc(sizeof(int));
        *payload = 41;
        nint native = Marshal.AllocHGlobal(Marshal.SizeOf<Packet>());
        Marshal.StructureToPtr(new Packet { Payload = (nint)payload, Topic = "news" }, native, fDeleteOld: false);
        Console.WriteLine($"{*((int**)native)[1]} {(char)*((byte**)native)[2]}");
        Console.WriteLine(++*(int*)Marshal.PtrToStructure<Packet>(native).Payload);
        Marshal.DestroyStructure<Packet>(native);
        Marshal.FreeHGlobal(native);

        var read = new DynamicMethod("Read", typeof(int), []);
        ILGenerator il = read.GetILGenerator();
        il.Emit(OpCodes.Ldc_I8, (long)payload);
        il.Emit(OpCodes.Conv_I);
        il.Emit(OpCodes.Ldind_I4);
        il.Emit(OpCodes.Ret);
        Console.WriteLine(read.CreateDelegate<Func<int>>()());
        NativeMemory.Free(payload);

        var resolver = new AssemblyDependencyResolver(typeof(Program).Assembly.Location);
        Console.WriteLine(resolver.ResolveAssemblyToPath(new("Absent")) is null);
    }
}
