// A library leaves callbacks by longjmp, and the thread goes on as if those had never been called.
// library: jumps.c
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

static unsafe class Program
{
    const string Library = "jumps";

    delegate int Plain(int n);
    delegate int Converted(bool isSet);

    [DllImport(Library)] static extern int protect(delegate* unmanaged<int, int> callback, int n);
    [DllImport(Library)] static extern int protect(Plain callback, int n);
    [DllImport(Library)] static extern int protect(Converted callback, int n);
    [DllImport(Library)] static extern int fail(int code);
    [DllImport(Library)] static extern int fail_with_text(StringBuilder text, int code);
    [DllImport(Library)] static extern int fail_inside(int code);
    [DllImport(Library)] static extern int call(delegate* unmanaged<int, int> callback, int n);
    [DllImport(Library)] static extern long on_new_thread(delegate* unmanaged<int, int> callback);

    [UnmanagedCallersOnly]
    static int Fails(int code)
    {
        try { return fail(code); }
        finally { Console.WriteLine("A jump runs no handler."); }
    }

    [UnmanagedCallersOnly] static int FailsDeeper(int levels) => levels == 0 ? fail(9) : call(&FailsDeeper, levels - 1);
    [UnmanagedCallersOnly] static int Recovers(int code) => 100 + protect(&Fails, code) + fail_inside(1);
    [UnmanagedCallersOnly] static int SeesMain(int _) => new StackTrace().GetFrames().Count(frame => frame.GetMethod()?.Name == "Main");

    static void Main()
    {
        string kept = new('k', 3);
        Plain plain = code => fail_with_text(new StringBuilder(20), code);
        Converted converted = isSet => fail(isSet ? 5 : 6);

        // The first call of each callback is not made as the later ones are.
        for (int turn = 1; turn <= 3; turn++)
        {
            Console.WriteLine($"{protect(&Fails, turn)} {protect(&FailsDeeper, 4)} {protect(&Recovers, turn)}");
            Console.WriteLine($"{protect(plain, turn)} {protect(converted, turn - 1)} {protect(&SeesMain, 0)}");
            GC.Collect();
        }

        long sum = 0;
        for (int i = 0; i < 25000; i++)
            sum += protect(&Fails, 1);
        Console.WriteLine($"{sum} {kept}");
        Console.WriteLine($"{on_new_thread(&Fails)} {on_new_thread(&FailsDeeper)} {on_new_thread(&Recovers)}");
    }
}
