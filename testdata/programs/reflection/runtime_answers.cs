// Questions that only the runtime can answer: GUIDs, HRESULTs, type maps, module initializers, and arguments that it checks.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

[assembly: AssemblyVersion("1.2.3.4")]
[assembly: TypeMap<Plugin>("address", typeof(Uri)), TypeMap<Plugin>("list", typeof(List<int>), typeof(string)), TypeMap<int>("other", typeof(int))]
[assembly: TypeMapAssociation<Plugin>(typeof(Crate<int>), typeof(Uri)), TypeMapAssociation<Plugin>(typeof(Plugin.IPart[]), typeof(long))]
[assembly: TypeMapAssemblyTarget<long>("Absent"), TypeMap<string>("twice", typeof(int)), TypeMap<string>("twice", typeof(long))]

foreach (var type in new[] { typeof(Plugin), typeof(Crate<int>), typeof(Plugin.IPart), typeof(IDictionary<,>), typeof(ISpanFormattable), typeof(int[]) })
    Show("GUID of " + type.Name, () => type.GUID);
foreach (uint status in new uint[] { 0x80070002, 0x80030003, 0x80070005, 0x80070057, 0x80131621, 0x80131622, 0x800A0006, 0x80040001 })
    Show($"{status:X}", () => Marshal.GetExceptionForHR((int)status) is var e ? $"{e.GetType().Name} {e.HResult:X} {e.Message.Split('\n')[0]}" : null);
Show("the exception's code", () =>
{
    try { throw new FormatException($"{Marshal.GetExceptionCode()}"); }
    catch (FormatException e) { return $"{e.Message}, then {Marshal.GetExceptionCode():X}"; }
});
Show("a frame's place in its code", () => new StackFrame().GetNativeOffset() > 0);

Show("a type map", () => TypeMapping.GetOrCreateExternalTypeMapping<Plugin>() is var map
    ? $"{map["address"]} {map["list"]} {map.TryGetValue("other", out _)}" : null);
Show("proxies", () => TypeMapping.GetOrCreateProxyTypeMapping<Plugin>() is var map
    ? $"{map[typeof(Crate<int>)]} {map[typeof(Plugin.IPart[])]} {map.TryGetValue(typeof(Crate<long>), out _)}" : null);
Show("a missing target", TypeMapping.GetOrCreateExternalTypeMapping<long>);
Show("a key twice", TypeMapping.GetOrCreateExternalTypeMapping<string>);

foreach (var (name, use) in new (string, Action<Type>)[]
{
    ("its members", t => t.GetMembers()),
    ("a field", t => t.GetField("Count").GetValue(null)),
    ("a delegate", t => t.GetMethod("Fail").CreateDelegate<Func<object>>()),
    ("a bare object", t => RuntimeHelpers.GetUninitializedObject(t)),
    ("a field, from code", t =>
    {
        var method = new DynamicMethod("Read", typeof(int), []);
        method.GetILGenerator().Emit(OpCodes.Ldsfld, t.GetField("Count"));
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.Invoke(null, null);
    }),
})
{
    AppContext.SetData("initialized", false);
    use(Copy(new("plain")));
    Show("the module starts for " + name, () => AppContext.GetData("initialized"));
}
Show("an exception outlives its context", () =>
{
    Exception kept = null;
    var thread = new Thread(() =>
    {
        var context = new AssemblyLoadContext("brief", isCollectible: true);
        kept = (Exception)Copy(context).GetMethod("Fail").Invoke(null, null);
        context.Unload();
    });
    thread.Start();
    thread.Join();
    for (int i = 0; i < 3; i++)
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
    return $"{kept.TargetSite.Name} {kept.StackTrace.Contains("Plugin.Fail")}";
});

var pair = (1, 2L);
FieldInfo second = pair.GetType().GetField("Item2");
Show("a direct write widens", () => { second.SetValueDirect(__makeref(pair), 7); return pair; });
Show("a direct write of text", () => { second.SetValueDirect(__makeref(pair), "x"); return pair; });
Show("a direct read of another type", () => { int other = 1; return second.GetValueDirect(__makeref(other)); });
var fill = typeof(Crate<>).GetMethod("Fill").MethodHandle;
foreach (Type[] arguments in new Type[][] { [typeof(int), typeof(int)], [typeof(int), typeof(string)], [typeof(int)] })
    Show("prepared", () => { RuntimeHelpers.PrepareMethod(fill, [.. arguments.Select(t => t.TypeHandle)]); return true; });
foreach (byte[] blob in new byte[][] { [], [1, 0], [2, 0, 0, 0], [1, 0, 0, 0, 0] })
    Show("the attribute " + Convert.ToHexString(blob), () =>
    {
        var type = Module(new("Made")).DefineType("T");
        type.SetCustomAttribute(typeof(FlagsAttribute).GetConstructors()[0], blob);
        return type.CreateType().GetCustomAttributes(false).Length;
    });
Show("a type that is not created", () => Module(new("Made")).DefineType("T").Assembly.GetTypes());
Show("a name's flags", () => Module(new("Made, Retargetable=Yes")).Assembly.FullName);
Show("a bad key", () => { var name = new AssemblyName("Made"); name.SetPublicKey([1, 2, 3]); return Module(name).Assembly.FullName; });
Show("no name", () => Assembly.Load(new AssemblyName()));
Show("a COM class", () => Activator.CreateInstance(typeof(Imported)));
Show("a method's signature", () => Convert.ToHexString(typeof(Plugin).Module.ResolveSignature(typeof(Plugin).GetMethod("Fail").MetadataToken)));

Show("the global type", () => Type.GetType("<Module>"));
Show("the order of fields", () => string.Join(" ", typeof(Mixed).GetFields().Select(f => f.Name)));
Show("an import's body", () => Mixed.abs(-1) + " " + typeof(Mixed).GetMethod("abs").GetMethodBody());
Show("inline arrays are not compared", () => new Row<int>().Equals(new Row<int>()));
Show("their sizes", () => $"{Unsafe.SizeOf<Row<byte>>()} {Unsafe.SizeOf<Row<(string, byte)>>()} {Unsafe.SizeOf<Row<Row<Int128>>>()}");
try { _ = (List<Plugin.IPart>)(object)new List<int>().GetEnumerator(); }
catch (InvalidCastException e) { Console.WriteLine(e.Message); }
try { Crate<int>.Throw<long>(); }
catch (FormatException e) { Console.WriteLine($"{e.TargetSite} in {e.TargetSite.DeclaringType}"); }

Show("an accessor picks T", () => Access<int>.PickT(new(), 0));
Show("an accessor picks int", () => Access<int>.PickInt(new(), 0));
Show("an accessor of one instance", () => Access<int>.Item(new()));
Show("an accessor lacks a constraint", () => Access<int>.Fill<int>(new()));
Show("an accessor names a struct", () => Access<int>.Hash(3));
Show("an accessor names a byref", () => { object text = "a"; Access<int>.Grow(new(), ref text); return text; });
Show("and is given another class", () => { object text = 5; Access<int>.Grow(new(), ref text); return text; });

static Type Copy(AssemblyLoadContext context) =>
    context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Plugin).Assembly.Location))).GetType(nameof(Plugin));

static ModuleBuilder Module(AssemblyName name) => AssemblyBuilder.DefineDynamicAssembly(name, AssemblyBuilderAccess.Run).DefineDynamicModule("m");

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

public class Plugin
{
    public static int Count;

    [ModuleInitializer]
    internal static void Initialize() => AppContext.SetData("initialized", true);

    public static object Fail()
    {
        try { throw new FormatException(); }
        catch (FormatException e) { return e; }
    }

    public interface IPart
    {
        uint Weigh(in DateTime at, out string[] notes);
        [ComVisible(false)] void Hidden();
    }
}

[ComImport, Guid("00000000-0000-0000-0000-000000000001")]
class Imported;

[InlineArray(3)]
struct Row<T> { T first; }

class Mixed
{
    [ThreadStatic] public static int OfThread;
    public static int Shared;
    public int Own;
    [DllImport("libc")] public static extern int abs(int n);
}

class Crate<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Throw<U>() => throw new FormatException();
    T item;
    public int Fill<U>() where U : struct => 1;
    string Pick(T value) => "T";
    string Pick(int value) => "int";
    void Grow(ref string text) => text += "b";
}

static class Access<T>
{
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Pick")] public static extern string PickT(Crate<T> crate, T value);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "Pick")] public static extern string PickInt(Crate<T> crate, int value);
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "item")] public static extern ref int Item(Crate<int> crate);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern int Fill<U>(Crate<T> crate);
    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = "GetHashCode")] public static extern int Hash([UnsafeAccessorType("System.Int32")] object box);
    [UnsafeAccessor(UnsafeAccessorKind.Method)] public static extern void Grow(Crate<T> crate, [UnsafeAccessorType("System.String&")] ref object text);
}
