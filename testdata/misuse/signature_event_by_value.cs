// Finds handlers by reflection and passes each an event by reference. One handler takes it by value.
// finding: signature-mismatch
using System;
using System.Collections.Generic;
using System.Reflection;

struct Trade
{
    public long Price, Quantity, Fee, Time;
}

static class Handlers
{
    public static long Volume, Fees;

    public static void Charge(ref Trade trade) => trade.Fee = trade.Price * trade.Quantity / 100;

    public static void Count(ref Trade trade) => Volume += trade.Quantity;

    public static void Book(Trade trade) => Fees += trade.Fee;
}

sealed unsafe class Pipeline<TEvent> where TEvent : struct
{
    readonly List<nint> stages = [];

    public void Add(Type owner, string name)
    {
        MethodInfo method = owner.GetMethod(name, BindingFlags.Public | BindingFlags.Static);
        stages.Add(method.MethodHandle.GetFunctionPointer());
    }

    public void Publish(TEvent value)
    {
        foreach (nint stage in stages)
            ((delegate*<ref TEvent, void>)stage)(ref value); // <- here
    }
}

static class Program
{
    static void Main()
    {
        var pipeline = new Pipeline<Trade>();
        pipeline.Add(typeof(Handlers), nameof(Handlers.Charge));
        pipeline.Add(typeof(Handlers), nameof(Handlers.Count));
        pipeline.Publish(new Trade { Price = 250, Quantity = 8, Time = 1 });
        Console.WriteLine(Handlers.Volume);

        pipeline.Add(typeof(Handlers), nameof(Handlers.Book));
        pipeline.Publish(new Trade { Price = 260, Quantity = 5, Time = 2 });
        Console.WriteLine(Handlers.Volume);
    }
}
