// The only pointer was a task's result, which a pool's thread has handled.
// finding: leak
using System;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

static class Program
{
    static async Task Main()
    {
        nint p = await Task.Run(() => Marshal.AllocHGlobal(8)); // <- here
        Console.WriteLine("end");
    }
}
