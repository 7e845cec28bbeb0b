// A plugin registers its rules by address. Reloading it replaces one rule and leaves the other from the old copy.
// finding: dangling-function
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

public static unsafe class Tariff
{
    static long Tax(long cents) => cents + cents / 5;

    static long Rebate(long cents) => cents - 150;

    public static void Register(Dictionary<string, nint> rules, bool withRebate)
    {
        rules["tax"] = (nint)(delegate*<long, long>)&Tax;
        if (withRebate)
            rules["rebate"] = (nint)(delegate*<long, long>)&Rebate;
    }
}

static unsafe class Program
{
    static readonly Dictionary<string, nint> Rules = [];
    static AssemblyLoadContext current;
    static Assembly plugin;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Reload(bool withRebate)
    {
        current?.Unload();
        current = new AssemblyLoadContext("tariff", isCollectible: true);
        plugin = current.LoadFromAssemblyPath(typeof(Tariff).Assembly.Location);
        plugin.GetType(nameof(Tariff)).GetMethod(nameof(Tariff.Register)).Invoke(null, [Rules, withRebate]);
    }

    static long Price(long cents)
    {
        foreach (nint rule in Rules.Values)
            cents = ((delegate*<long, long>)rule)(cents); // <- here
        return cents;
    }

    static void Main()
    {
        Reload(withRebate: true);
        Console.WriteLine(Price(1000));
        Reload(withRebate: false);
        for (int i = 0; i < 10; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine(Price(1000));
    }
}
