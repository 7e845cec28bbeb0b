// Emitted code goes when nothing uses it, and not before.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

public static class Program
{
    public static void Churn()
    {
        for (int i = 0; i < 2; i++)
        {
            Collect();
            // These take the place of whatever was freed.
            for (int j = 0; j < 5; j++) Returning("filler " + j)();
        }
    }

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static Func<string> Returning(string text) => Emit(il => il.Emit(OpCodes.Ldstr, text)).CreateDelegate<Func<string>>();

    static DynamicMethod Emit(Action<ILGenerator> body)
    {
        var method = new DynamicMethod("Emitted", typeof(string), null, typeof(Program));
        var il = method.GetILGenerator();
        body(il);
        il.Emit(OpCodes.Ret);
        return method;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Func<string> CollectsThenCalls()
    {
        var callee = Emit(il => il.Emit(OpCodes.Ldstr, string.Concat("from the ", "callee".ToUpperInvariant())));
        return Emit(il =>
        {
            il.Emit(OpCodes.Call, typeof(Program).GetMethod(nameof(Churn)));
            il.Emit(OpCodes.Call, callee);
        }).CreateDelegate<Func<string>>();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static (WeakReference, string) RunOnce(string text)
    {
        var function = Returning(text);
        return (new WeakReference(function.Method, trackResurrection: true), function());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Type Define(string name, Type parent)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), AssemblyBuilderAccess.RunAndCollect);
        var type = assembly.DefineDynamicModule(name).DefineType(name, TypeAttributes.Public, parent);
        var il = type.DefineMethod("ToString", MethodAttributes.Public | MethodAttributes.Virtual, typeof(string), null).GetILGenerator();
        il.Emit(OpCodes.Ldstr, "I am " + name);
        il.Emit(OpCodes.Ret);
        return type.CreateType();
    }

    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference[] DefineTwo()
    {
        var parent = Define("Parent", typeof(object));
        var child = Define("Child", parent);
        kept = Activator.CreateInstance(child);
        Console.WriteLine($"collectible: {child.IsCollectible} {child.Assembly.IsCollectible} {typeof(List<>).MakeGenericType(child).IsCollectible}");
        Console.WriteLine($"context: {System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(child.Assembly).Name}");
        try
        {
            AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Lasting"), AssemblyBuilderAccess.Run).DefineDynamicModule("M").DefineType("T", 0, parent);
        }
        catch (NotSupportedException e)
        {
            Console.WriteLine(e.Message);
        }
        return [new WeakReference(parent), new WeakReference(child)];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void UseAndDrop()
    {
        Console.WriteLine($"{kept}, a {kept.GetType().BaseType.Name}");
        kept = null;
    }

    static bool Dies(WeakReference reference)
    {
        for (int i = 0; i < 10 && reference.IsAlive; i++) Collect();
        return !reference.IsAlive;
    }

    static void Main()
    {
        Console.WriteLine(CollectsThenCalls()());

        var (method, text) = RunOnce(string.Join(' ', "outlives", "its", "code"));
        Console.WriteLine($"freed: {Dies(method)}");
        Churn();
        Console.WriteLine(text);

        string shared = string.Join(' ', "in", "two", "methods");
        Func<string> first = Returning(shared), second = Returning(new string(shared));
        Console.WriteLine($"one literal: {ReferenceEquals(first(), second())} {ReferenceEquals(Returning(new string("a literal"))(), "a literal")}");
        first = null;
        Churn();
        Console.WriteLine(second());

        var types = DefineTwo();
        Churn();
        UseAndDrop();
        Console.WriteLine($"freed: {types.All(Dies)}, listed: {AppDomain.CurrentDomain.GetAssemblies().Any(a => a.GetName().Name == "Child")}");
    }
}
