// Instantiations that run the same machine code keep their own statics, types, handlers, counters and frames.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

class First : Exception { }

class Second : Exception { }

class Third : Exception { }

static class Box<T> where T : Exception, new()
{
    static readonly string Name = typeof(T).Name;
    static int calls;

    public static string Describe(object o) => $"{Name} {++calls} {o is T} {new T[1].GetType().Name}";

    public static string Catch(Exception thrown)
    {
        try
        {
            try
            {
                Throw(thrown);
            }
            catch (T)
            {
                return "caught by " + Name;
            }
            finally
            {
                calls++;
            }
        }
        catch (Exception e) when (e is not T && Name.Length > 0)
        {
            return "filtered by " + Name + " in " + new StackTrace(e).GetFrame(0).GetMethod().Name;
        }
        return "not thrown";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw(Exception e) => throw e;

    public static int Count(object[] all, int rounds)
    {
        int count = 0;
        for (int i = 0; i < rounds; i++)
            count += all[i % all.Length] is T ? 1 : 0;
        return count;
    }

    public static string Nest<U>(int depth) where U : Exception, new() =>
        depth == 0 ? MethodBase.GetCurrentMethod().Name : Name + Box<U>.Nest<T>(depth - 1);
}

static class Program
{
    static void Show<T>(object[] all) where T : Exception, new()
    {
        Console.WriteLine(Box<T>.Describe(all[0]));
        Console.WriteLine(string.Join(", ", all.Select(e => Box<T>.Catch((Exception)e))));
        Func<object, string> describe = Box<T>.Describe;
        Console.WriteLine(describe(all[1]) + " " + describe.Method.DeclaringType.GetGenericArguments()[0]);
        Console.WriteLine(Box<T>.Nest<Third>(3));
    }

    static void Main()
    {
        object[] all = { new First(), new Second(), new Second(), new Third() };
        Show<First>(all);
        Show<Second>(all);

        // One instantiation becomes hot, by its loop and by its calls, while the others do not.
        Console.WriteLine(Box<First>.Count(all, 8));
        Console.WriteLine(Box<Second>.Count(all, 100_000));
        Console.WriteLine(Enumerable.Range(0, 2000).Sum(_ => Box<Third>.Count(all, 4)));
        Console.WriteLine(Box<First>.Count(all, 8));
        Show<Third>(all);
    }
}
