// CreateDelegate on abstract, open, generic and Nullable methods, and what Method and Equals then say.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

MethodInfo name = typeof(Animal).GetMethod("Name"), speak = typeof(ISpeaker).GetMethod("Speak"), echo = typeof(Animal).GetMethod("Echo");
Show("abstract, open", () => Use(name.CreateDelegate<Func<Animal, string>>(), new Dog()));
Show("abstract, open, on null", () => name.CreateDelegate<Func<Animal, string>>()(null));
Show("abstract, open, on an heir", () => Use(name.CreateDelegate<Func<Dog, string>>(), new Dog()));
Show("abstract, closed", () => Use(name.CreateDelegate<Func<string>>(new Dog())));
Show("abstract, closed over null", () => Bound(name.CreateDelegate<Func<string>>(null)));
Show("abstract, closed over null, called", () => name.CreateDelegate<Func<string>>(null)());
Show("virtual, closed over null", () => Use(typeof(Animal).GetMethod("Kind").CreateDelegate<Func<string>>(null)));
Show("interface, open", () => Use(speak.CreateDelegate<Func<ISpeaker, string>>(), new Dog()));
Show("interface, open, on a box", () => Use(speak.CreateDelegate<Func<ISpeaker, string>>(), new Cell()));
Show("interface, open, on a struct", () => Use(speak.CreateDelegate<Func<Cell, string>>(), new Cell()));
Show("interface, open, by reference", () => Bound(speak.CreateDelegate<On<Cell, string>>()));
Show("interface, closed over a box", () => Use(speak.CreateDelegate<Func<string>>(new Cell())));
Show("interface, closed over null", () => Bound(speak.CreateDelegate<Func<string>>(null)));
Show("interface, closed over null, called", () => speak.CreateDelegate<Func<string>>(null)());
Show("default body, open", () => Use(typeof(ISpeaker).GetMethod("Whisper").CreateDelegate<Func<ISpeaker, string>>(), new Dog()));
Show("generic virtual, open", () => Use(echo.MakeGenericMethod(typeof(int)).CreateDelegate<Func<Animal, string>>(), new Dog()));
Show("generic virtual, open, shared", () => Use(echo.MakeGenericMethod(typeof(Uri)).CreateDelegate<Func<Animal, string>>(), new Dog()));
Show("generic virtual, closed", () => Use(echo.MakeGenericMethod(typeof(int)).CreateDelegate<Func<string>>(new Dog())));
Show("generic override, open", () => Use(typeof(Dog).GetMethod("Echo").MakeGenericMethod(typeof(int)).CreateDelegate<Func<Dog, string>>(), new Dog()));
Show("generic definition", () => Bound(echo.CreateDelegate<Func<Animal, string>>()));
Show("generic definition, closed", () => Bound(echo.CreateDelegate<Func<string>>(new Dog())));
Show("static generic definition", () => Bound(typeof(Animal).GetMethod("Make").CreateDelegate<Func<string>>()));
Show("and without throwing", () => Delegate.CreateDelegate(typeof(Func<string>), typeof(Animal).GetMethod("Make"), false));
Show("of an open type", () => Bound(typeof(Pen<>).GetMethod("Size").CreateDelegate<Func<int>>()));
Show("of an open type, by name", () => Bound(Delegate.CreateDelegate(typeof(Func<int>), typeof(Pen<>), "Size")));
Show("of an open type, closed over null", () => Bound(typeof(Pen<>).GetMethod("Count").CreateDelegate<Func<int>>(null)));
Show("of an open type, with no fit", () => Bound(typeof(Pen<>).GetMethod("Size").CreateDelegate<Func<string>>()));
Show("an open delegate type", () => Bound(typeof(Pen<int>).GetMethod("Size").CreateDelegate(typeof(Func<>))));
Show("static abstract", () => Bound(typeof(ICounted).GetMethod("Count").CreateDelegate<Func<int>>()));
Show("static abstract, called", () => typeof(ICounted).GetMethod("Count").CreateDelegate<Func<int>>()());
Show("static abstract, invoked", () => typeof(ICounted).GetMethod("Count").Invoke(null, null));
Show("static virtual", () => Use(typeof(ICounted).GetMethod("Limit").CreateDelegate<Func<int>>()));
Show("for native callers only", () => Bound(typeof(Animal).GetMethod("Native").CreateDelegate<Action>()));
Show("by name, abstract", () => Use((Func<string>)Delegate.CreateDelegate(typeof(Func<string>), new Dog(), "name", true)));
Show("by name, generic", () => Delegate.CreateDelegate(typeof(Func<string>), typeof(Animal), "Make", false, false));
Show("by name, the base's private", () => Delegate.CreateDelegate(typeof(Func<string>), new Dog(), "Secret", false, false)?.Method.Name);
Show("by name, the base's static", () => Delegate.CreateDelegate(typeof(Func<int>), typeof(Dog), "Legs", false, false)?.Method.Name);

MethodInfo cell = typeof(Cell).GetMethod("Speak"), has = typeof(int?).GetMethod("get_HasValue"), text = typeof(int?).GetMethod("ToString");
Cell value = new();
int? some = 3;
Show("struct, by reference", () => cell.CreateDelegate<On<Cell, string>>()(ref value));
Show("struct, by value", () => Bound(cell.CreateDelegate<Func<Cell, string>>()));
Show("struct, as an interface", () => Bound(cell.CreateDelegate<Func<ISpeaker, string>>()));
Show("struct, closed over null", () => Bound(cell.CreateDelegate<Func<string>>(null)));
Show("object's, by reference", () => Bound(typeof(object).GetMethod("ToString").CreateDelegate<On<Cell, string>>()));
Show("class, by reference", () => Bound(name.CreateDelegate<On<Animal, string>>()));
Show("Nullable, open", () => has.CreateDelegate<On<int?, bool>>()(ref some));
Show("Nullable, open and virtual", () => text.CreateDelegate<On<int?, string>>()(ref some));
Show("Nullable, closed", () => Bound(has.CreateDelegate<Func<bool>>(3)));
Show("Nullable, a method group", () => Use(new Func<string>(some.ToString)));
Show("static, closed over a box", () => Use(typeof(Animal).GetMethod("OfObject").CreateDelegate<Func<string>>(3)));
Show("static, closed over a value", () => Bound(typeof(Animal).GetMethod("OfInt").CreateDelegate<Func<string>>(3)));
Show("static, a value closed over null", () => Bound(typeof(Animal).GetMethod("OfInt").CreateDelegate<Func<string>>(null)));
Show("static, a byref closed over null", () => Bound(typeof(Animal).GetMethod("OfRef").CreateDelegate<Func<string>>(null)));
Show("static, open, with a target", () => Bound(typeof(Animal).GetMethod("OfObject").CreateDelegate<Func<object, string>>(3)));
Show("an enum for its integer", () => Use(typeof(Animal).GetMethod("OfInt").CreateDelegate<Func<DayOfWeek, string>>(), DayOfWeek.Monday));
Show("an enum for another", () => Bound(typeof(Animal).GetMethod("OfDay").CreateDelegate<Func<ConsoleColor, string>>()));
Show("unsigned for signed", () => Bound(typeof(Animal).GetMethod("OfInt").CreateDelegate<Func<uint, string>>()));
Show("a value for an object", () => Bound(typeof(Animal).GetMethod("OfObject").CreateDelegate<Func<int, string>>()));
Show("a byref to an heir", () => Bound(typeof(Animal).GetMethod("OfRef").CreateDelegate<On<string, string>>()));
Show("pointers of two types", () => Bound(typeof(Animal).GetMethod("OfPointer").CreateDelegate<OnPointer>()));
Show("an array's method", () => typeof(int[,]).GetMethod("Get").CreateDelegate<Func<int[,], int, int, int>>()(new[,] { { 4 } }, 0, 0));

Show("open ones are equal", () => name.CreateDelegate<Func<Animal, string>>().Equals(name.CreateDelegate<Func<Animal, string>>()));
Show("open ones differ", () => name.CreateDelegate<Func<Dog, string>>().Equals(speak.CreateDelegate<Func<Dog, string>>()));
Show("equal to a method group", () => new Dog() is var dog && name.CreateDelegate<Func<string>>(dog).Equals(new Func<string>(dog.Name)));
Show("open, of a generic class", () => Use(typeof(Pen<Uri>).GetMethod("Count").CreateDelegate<Func<Pen<Uri>, int>>(), new Pen<Uri>()));
Show("open, of a generic interface", () => Use(typeof(ICollection<Uri>).GetMethod("get_Count").CreateDelegate<Func<Uri[], int>>(), new Uri[2]));
Show("closed over an array", () => typeof(ICollection<Uri>).GetMethod("get_Count").CreateDelegate<Func<int>>(new Uri[2])());
Show("abstract, its pointer", () => name.MethodHandle.GetFunctionPointer() != 0);
Show("abstract, prepared", () => { System.Runtime.CompilerServices.RuntimeHelpers.PrepareDelegate(name.CreateDelegate<Func<Animal, string>>()); return 0; });

static string Bound(Delegate d) => $"{d.Method.DeclaringType.Name}.{d.Method.Name} on {d.Target?.GetType().Name ?? "nothing"}";
static string Use(Delegate d, params object[] arguments) => $"{Bound(d)} gives {d.DynamicInvoke(arguments)}";

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

delegate R On<T, R>(ref T self);
unsafe delegate string OnPointer(uint* p);

interface ICounted
{
    static abstract int Count();
    static virtual int Limit() => 9;
}

interface ISpeaker
{
    string Speak();
    string Whisper() => "hush";
}

abstract class Animal
{
    public abstract string Name();
    public virtual string Kind() => "animal";
    public abstract string Echo<T>();
    string Secret() => "secret";
    public static int Legs() => 4;
    public static string Make<T>() => typeof(T).Name;
    public static string OfObject(object o) => $"object {o}";
    public static string OfInt(int n) => $"int {n}";
    public static string OfDay(DayOfWeek day) => $"day {day}";
    public static string OfRef(ref object o) => $"ref {o}";
    public static unsafe string OfPointer(int* p) => "pointer";
    [UnmanagedCallersOnly] public static void Native() { }
}

class Dog : Animal, ISpeaker
{
    public override string Name() => "dog";
    public override string Echo<T>() => typeof(T).Name;
    public string Speak() => "woof";
}

struct Cell : ISpeaker
{
    public string Speak() => "cell";
}

class Pen<T>
{
    public static int Size() => 3;
    public virtual int Count() => 5;
}
