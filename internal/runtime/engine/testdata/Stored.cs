using System;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

// What the tests of stored code call. Library is in an assembly of its own, which they replace.
public static class Stored
{
    static void Main() { }

    static int Setting(string name) => int.Parse(Environment.GetEnvironmentVariable(name) ?? "0");

    abstract class Shape { public abstract int Sides(); }
    sealed class Triangle : Shape { public override int Sides() => 3; }
    sealed class Square : Shape { public override int Sides() => 4; }

    static class Settings
    {
        public static readonly int Scale = Setting("SCALE");
        public static readonly Shape Shape = Setting("SIDES") == 4 ? new Square() : new Triangle();
    }

    public static int Scaled(int x) => x * Settings.Scale;
    public static int SidesOfSetting(int _) => Settings.Shape.Sides();

    static int order;
    static class First { static First() => order = 10 * order + 1; public static void Use() { } }
    static class Second { static Second() => order = 10 * order + 2; public static void Use() { } }

    public static int Initialize(int which)
    {
        if (which == 1) First.Use();
        if (which == 2) Second.Use();
        return order;
    }

    public static int FromLibrary(int _) => 100 * Library.Version() + Unsafe.SizeOf<Library.Record>();

    // Nothing refers to the plug-in, so only a profile leads the optimizer there.
    static Func<int> plugin;

    public static int LoadPlugin(int _)
    {
        Assembly assembly = AssemblyLoadContext.Default.LoadFromAssemblyPath(Environment.GetEnvironmentVariable("PLUGIN"));
        plugin = assembly.GetType("Plugin").GetMethod("Make").Invoke(null, null) as Func<int>;
        return 0;
    }

    public static int FromPlugin(int _) => plugin();

    public static int VectorWidth(int _) => Vector.IsHardwareAccelerated ? Vector<byte>.Count : 0;

    static int Rarely(int x) => x == 0 ? 0 : UseLibrary();
    static int UseLibrary() => Library.Version();
    public static int MayUseLibrary(int x) => Rarely(x);
    public static int IsLibraryLoaded(int _) => AppDomain.CurrentDomain.GetAssemblies().Count(a => a.GetName().Name == "Library");

    public static int Dispatch(int which) => which == 0 ? 0 : which == 1 ? One() : which == 2 ? Two() : UseLibrary();
    static int One() => 1;
    static int Two() => 2;

    static Shape[] shapes = { null, null, null, new Triangle(), new Square() };

    public static int Sides(int index) => shapes[index].Sides();
    public static int Sign(int x) => x < 0 ? Negative(x) : 1;
    static int Negative(int x) => x / -x;

    public static int SumOfSides(int index)
    {
        int sum = 0;
        for (int i = 0; i < 50000; i++) sum += Sides(index) * Settings.Scale;
        return sum;
    }
}
