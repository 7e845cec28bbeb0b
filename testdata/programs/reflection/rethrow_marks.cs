// The frames and the marks that each way of throwing again leaves in a stack trace.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

static class Program
{
    const MethodImplOptions Keep = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;

    [MethodImpl(Keep)] static void Fail() => throw new FormatException();
    [MethodImpl(Keep)] static void Again() { try { Fail(); } catch { throw; } }
    [MethodImpl(Keep)] static void Anew() { try { Fail(); } catch (Exception e) { throw e; } }
    [MethodImpl(Keep)] static void Here() { try { throw new FormatException(); } catch { throw; } }
    [MethodImpl(Keep)] static void Dispatch() => ExceptionDispatchInfo.Throw(Caught(Fail));
    [MethodImpl(Keep)] static void DispatchInCatch() { try { Fail(); } catch (Exception e) { ExceptionDispatchInfo.Throw(e); } }
    [MethodImpl(Keep)] static void DispatchTwice() => ExceptionDispatchInfo.Throw(Caught(Dispatch));
    [MethodImpl(Keep)] static void DispatchThenAgain() { try { Dispatch(); } catch { throw; } }
    [MethodImpl(Keep)] static void DispatchThenAnew() => throw Caught(Dispatch);
    [MethodImpl(Keep)] static void NeverThrown() => ExceptionDispatchInfo.Throw(new FormatException());
    [MethodImpl(Keep)] static void Remote() => throw ExceptionDispatchInfo.SetRemoteStackTrace(new FormatException(), "   at Program.Far()");
    [MethodImpl(Keep)] static void RemoteDispatch() => ExceptionDispatchInfo.Throw(Caught(Remote));
    [MethodImpl(Keep)] static void Filtered() { try { Fail(); } catch when (Caught(Dispatch) is null) { } }
    [MethodImpl(Keep)] static void Finally() { try { Fail(); } finally { Caught(Dispatch); } }
    [MethodImpl(Keep)] static void ReadThenAgain() { try { Fail(); } catch (Exception e) { _ = e.StackTrace; throw; } }
    [MethodImpl(Keep)] static void Reflected() => Method(nameof(Dispatch)).Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null);
    [MethodImpl(Keep)] static void Inner() => throw new Rethrown(Caught(() => Method(nameof(Fail)).Invoke(null, null)).InnerException);
    [MethodImpl(Keep)] static void Initializer() => throw new Rethrown(Caught(() => _ = Broken.Value).InnerException);
    [MethodImpl(Keep)] static void InitializerAgain() => _ = Broken.Value;
    [MethodImpl(Keep)] static void Lazily() { var lazy = new Lazy<int>(() => throw new FormatException()); Caught(() => _ = lazy.Value); _ = lazy.Value; }
    [MethodImpl(Keep)] static void Awaited() => Outer().GetAwaiter().GetResult();
    [MethodImpl(Keep)] static void AwaitedTwice() { var task = Outer(); Caught(() => task.GetAwaiter().GetResult()); task.GetAwaiter().GetResult(); }
    [MethodImpl(Keep)] static void Pooled() => Task.Run(Fail).GetAwaiter().GetResult();

    [MethodImpl(Keep)]
    static void SameInfoTwice()
    {
        var info = ExceptionDispatchInfo.Capture(Caught(Fail));
        Caught(info.Throw);
        info.Throw();
    }

    [MethodImpl(Keep)]
    static void WhileListening()
    {
        bool isBusy = false;
        EventHandler<FirstChanceExceptionEventArgs> listener = (_, e) =>
        {
            if (isBusy)
                return;
            isBusy = true;
            Console.WriteLine("  heard " + Shape(e.Exception.StackTrace));
            Caught(Fail);
            isBusy = false;
        };
        AppDomain.CurrentDomain.FirstChanceException += listener;
        try { DispatchThenAgain(); }
        finally { AppDomain.CurrentDomain.FirstChanceException -= listener; }
    }

    [MethodImpl(Keep)]
    static void Dynamic()
    {
        var method = new DynamicMethod("Made", null, [], typeof(Program));
        method.GetILGenerator().ThrowException(typeof(FormatException));
        try { method.CreateDelegate<Action>()(); }
        finally
        {
            method = null;
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static async Task Outer() => await Middle();
    static async ValueTask Middle() { try { await Leaf(); } finally { await Task.CompletedTask; } }
    static async Task Leaf() { await Task.CompletedTask; Fail(); }

    static MethodInfo Method(string name) => typeof(Program).GetMethod(name, BindingFlags.NonPublic | BindingFlags.Static);

    [MethodImpl(Keep)]
    static Exception Caught(Action action)
    {
        try { action(); return null; }
        catch (Exception e) { return e; }
    }

    // The class library's frames depend on what is inlined.
    static string Shape(string trace) => string.Join(" ", (trace ?? "").Split('\n')
        .Select(line => line.StartsWith("---") ? "|" : Regex.Match(line, @"at (Program\.|Broken\.|(?=Made))([\w.]+)\(").Groups[2].Value)
        .Where(word => word != ""));

    static void Main()
    {
        foreach (var action in new Action[]
        {
            Fail, Again, Anew, Here, Dispatch, DispatchInCatch, DispatchTwice, DispatchThenAgain, DispatchThenAnew, NeverThrown, Remote,
            RemoteDispatch, Filtered, Finally, ReadThenAgain, Reflected, Inner, Initializer, InitializerAgain, Lazily, Awaited, AwaitedTwice,
            Pooled, SameInfoTwice, WhileListening, Dynamic,
        })
        {
            Exception e = Caught(action);
            e = (e as Rethrown)?.InnerException ?? e;
            int marks = Regex.Count(new StackTrace(e).ToString(), "--- End");
            Console.WriteLine($"{action.Method.Name}: {Shape(e.StackTrace)}; {marks} in its frames; from {(action == InitializerAgain ? "" : e.TargetSite?.Name)}");
        }
    }
}

class Rethrown(Exception inner) : Exception("", inner);

static class Broken
{
    public static int Value;
    static Broken() => throw new FormatException();
}
