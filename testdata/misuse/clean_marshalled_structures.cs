// Marshals structures with padding, strings and callbacks, and frees every block that the marshaller allocated.
// finding: none
using System;
using System.Runtime.InteropServices;

delegate int Progress(int percent);

[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
struct Request
{
    public byte Version;
    public bool Urgent;
    [MarshalAs(UnmanagedType.LPUTF8Str)] public string Path;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 10)] public string Label;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Ports;
    public Progress Report;
}

static unsafe class Program
{
    static T Field<T>(nint request, string name) where T : unmanaged => *(T*)(request + Marshal.OffsetOf<Request>(name));

    static int Serve(nint request)
    {
        var report = (delegate* unmanaged<int, int>)Field<nint>(request, nameof(Request.Report));
        string path = Marshal.PtrToStringUTF8(Field<nint>(request, nameof(Request.Path)));
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return report(path.Length * Field<int>(request, nameof(Request.Urgent)));
    }

    static void Main()
    {
        int reports = 0;
        var request = new Request { Version = 2, Urgent = true, Path = "/données", Label = "nightly", Ports = [80, 443, 8080] };
        request.Report = percent => percent + ++reports;

        nint native = Marshal.AllocCoTaskMem(Marshal.SizeOf<Request>());
        Marshal.StructureToPtr(request, native, fDeleteOld: false);
        Console.WriteLine(Serve(native));

        request.Path = "/archive/old";
        Marshal.StructureToPtr(request, native, fDeleteOld: true);
        native = Marshal.ReAllocCoTaskMem(native, 2 * Marshal.SizeOf<Request>());
        Console.WriteLine(Serve(native));

        Request copy = Marshal.PtrToStructure<Request>(native);
        Console.WriteLine($"{copy.Version} {copy.Path} {copy.Label} {copy.Ports[2]} {copy.Report(50)}");
        Marshal.DestroyStructure<Request>(native);
        Marshal.FreeCoTaskMem(native);
        GC.KeepAlive(request.Report);

        // A BSTR points past the start of its block, with its length before it.
        nint counted = Marshal.StringToBSTR("counted");
        Console.WriteLine($"{((int*)counted)[-1]} {Marshal.PtrToStringBSTR(counted)}");
        Marshal.ZeroFreeBSTR(counted);

        void* grown = NativeMemory.Realloc(null, 0);
        NativeMemory.Free(NativeMemory.Realloc(grown, 16));
        NativeMemory.Free(null);
        Marshal.FreeHGlobal(0);
    }
}
