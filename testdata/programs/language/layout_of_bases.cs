// A class may fix its layout only if its base class does.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Console.WriteLine(Make.Fixed());
try { Console.WriteLine(Make.Mixed()); }
catch (TypeLoadException) { Console.WriteLine("refused"); }

class Loose { public int A; }
[StructLayout(LayoutKind.Sequential)] class Ordered { public int A; }
[StructLayout(LayoutKind.Sequential)] class OnLoose : Loose { }
[StructLayout(LayoutKind.Sequential)] class OnOrdered : Ordered { }

static class Make
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static object Fixed() => new OnOrdered();
    [MethodImpl(MethodImplOptions.NoInlining)] public static object Mixed() => new OnLoose();
}
