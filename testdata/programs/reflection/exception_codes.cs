// Marshal.GetExceptionCode in each kind of handler, and the trace of an exception that its own filter throws.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

static class Program
{
    static int[] none;
    static int zero, least = int.MinValue, minusOne = -1, result;

    static string Code() => Marshal.GetExceptionCode().ToString("X");

    static void Show(string name, Action action)
    {
        string seen = "";
        try
        {
            try { action(); }
            finally { seen += " finally " + Code(); }
        }
        catch when ((seen += " filter " + Code()) != "")
        {
            try { throw new FormatException(); }
            catch { seen += " nested " + Code(); }
            seen += " catch " + Code();
        }
        Console.WriteLine($"{name}:{seen} after {Code()}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Dispatches(Exception e)
    {
        try { ExceptionDispatchInfo.Throw(e); }
        catch { }
        return false;
    }

    static void Main()
    {
        Show("null", () => result = none.Length);
        Show("nothing", () => { });
        Show("division", () => result = 1 / zero);
        Show("least by minus one", () => result = least / minusOne);
        Show("checked", () => result = checked(least + minusOne));
        Show("throw null", () => throw null);
        Show("own", () => throw new DivideByZeroException());
        Show("rethrown", () => { try { result = none[0]; } catch { throw; } });
        Show("thrown anew", () => { try { result = none[0]; } catch (Exception e) { throw e; } });

        try
        {
            try { throw new FormatException(); }
            catch (Exception e) when (Dispatches(e)) { }
        }
        catch (Exception e) { Console.WriteLine($"marks after a filter: {Regex.Count(e.StackTrace, "--- End")}"); }
    }
}
