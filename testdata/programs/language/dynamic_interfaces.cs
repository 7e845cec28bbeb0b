// Objects that decide at run time which interfaces they have, and what is thrown when their answers are wrong.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

foreach (Type offered in new[] { typeof(IPolite), typeof(IUnmarked), typeof(IUnrelated), typeof(string), null })
    Show($"offers {offered}", () => ((IGreeter)(object)new Chameleon(offered)).Greet());

object willing = new Chameleon(typeof(IPolite));
Show("reflected", () => typeof(IGreeter).GetMethod("Greet").Invoke(willing, null));
Show("bound", () => typeof(IGreeter).GetMethod("Greet").CreateDelegate<Func<string>>(willing)());
Show("open", () => typeof(IGreeter).GetMethod("Greet").CreateDelegate<Func<IGreeter, string>>()((IGreeter)willing));
Show("test", () => $"{willing is IGreeter} {willing is IDisposable} {willing is IComparable}");
Show("cast with its own exception", () => (IDisposable)willing);
Show("generic cast", () => Cast<IDisposable>(willing));
Show("cast with none", () => (IComparable)willing);
Show("stored", () => ((object[])new IGreeter[1])[0] = willing);
Show("not stored", () => ((object[])new IDisposable[1])[0] = willing);
Show("not copied", () => { Array.Copy(new[] { willing }, new IDisposable[1], 1); return "copied"; });

[MethodImpl(MethodImplOptions.NoInlining)]
static T Cast<T>(object value) => (T)value;

static void Show(string name, Func<object> ask)
{
    try { Console.WriteLine($"{name}: {ask()}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name} {e.Message}"); }
}

interface IGreeter { string Greet(); }
[DynamicInterfaceCastableImplementation] interface IPolite : IGreeter { string IGreeter.Greet() => "good day from " + GetType(); }
interface IUnmarked : IGreeter { string IGreeter.Greet() => "unmarked"; }
[DynamicInterfaceCastableImplementation] interface IUnrelated { }

class Chameleon(Type offered) : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle wanted, bool throwIfNotImplemented)
    {
        if (throwIfNotImplemented && wanted.Equals(typeof(IDisposable).TypeHandle))
            throw new NotSupportedException("nothing to dispose of");
        return wanted.Equals(typeof(IGreeter).TypeHandle);
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle wanted) => offered?.TypeHandle ?? default;
}
