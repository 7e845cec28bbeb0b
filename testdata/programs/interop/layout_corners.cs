// Offsets, sizes and padding where a base class, a packing size, an inline array or a decimal decides them.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

unsafe
{
    // A gap after the inherited fields is filled only while there is a field that fits.
    var odd = new AfterOneByte();
    Console.WriteLine($"nothing fits: {Distance(ref odd.First, ref odd.Long)} {Distance(ref odd.First, ref odd.Int)}");
    var filled = new FillsOneByte();
    Console.WriteLine($"a byte fits: {Distance(ref filled.First, ref filled.Byte)} {Distance(ref filled.First, ref filled.Int)}");
    var even = new AfterTwoBytes();
    Console.WriteLine($"too wide: {Distance(ref even.First, ref even.Text)} {Distance(ref even.First, ref even.Int)}");

    HoldsAutoArray holder = default;
    Console.WriteLine($"automatic inline array: {sizeof(HoldsAutoArray)} {Distance(ref holder.Byte, ref holder.Shorts)}");
    Console.WriteLine($"native inline array: {Marshal.SizeOf<OddSized>()} {Marshal.SizeOf<ThreeOddSized>()}");
    Console.WriteLine($"packed heir: {Marshal.SizeOf<Packed>()} {Marshal.OffsetOf<Packed>("Last")}");

    Console.WriteLine($"no form further in: {Marshal.SizeOf<Outer>()} {Marshal.OffsetOf<Outer>("After")}");
    Console.WriteLine($"no form of its own: {Thrown(() => Marshal.SizeOf<Inner>())}");
    byte* native = stackalloc byte[sizeof(Price)];
    Console.WriteLine($"not converted: {Thrown(() => Marshal.StructureToPtr(new Outer(), (nint)native, false))}");

    Price price;
    Unsafe.InitBlock(&price, 0xEE, (uint)sizeof(Price));
    (price.Kind, price.Amount) = (1, 2.5m);
    Marshal.StructureToPtr(price, (nint)native, false);
    Console.WriteLine($"padding before a decimal: {Convert.ToHexString(new Span<byte>(native, sizeof(Price)))}");
    Console.WriteLine($"read back: {Marshal.PtrToStructure<Price>((nint)native).Amount == 2.5m}");
    bool isInPlace = C.Address(ref price, 0, 0) == &price;
    Console.WriteLine($"in place, structure: {isInPlace} decimal: {C.Address(ref price.Amount, 0, 0) == &price.Amount}");
    var amounts = new decimal[2];
    fixed (decimal* first = amounts)
        Console.WriteLine($"in place, array: {C.Address(amounts, 0, 0) == first}");
}

static nint Distance<T, U>(ref T from, ref U to) => Unsafe.ByteOffset(ref Unsafe.As<T, byte>(ref from), ref Unsafe.As<U, byte>(ref to));

static string Thrown(Action action)
{
    try { action(); return "nothing"; }
    catch (Exception e) { return e.GetType().Name; }
}

class OneByte { public byte First; }
class AfterOneByte : OneByte { public long Long; public int Int; }
class FillsOneByte : OneByte { public long Long; public int Int; public byte Byte; }
class TwoBytes { public short First; }
class AfterTwoBytes : TwoBytes { public string Text; public int Int; }

[InlineArray(4), StructLayout(LayoutKind.Auto)] struct AutoShorts { short element; }
struct HoldsAutoArray { public byte Byte; public AutoShorts Shorts; }
[StructLayout(LayoutKind.Sequential, Size = 7)] struct OddSized { public bool Flag; }
[InlineArray(3)] struct ThreeOddSized { OddSized element; }

[StructLayout(LayoutKind.Sequential)] class Wide { public double Number; public bool Flag; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] class Packed : Wide { public short Last; }

struct Inner { public object Anything; }
struct Outer { public Inner Inner; public short After; }
struct Price { public byte Kind; public decimal Amount; }

static unsafe class C
{
    [DllImport("libc", EntryPoint = "memset")] public static extern void* Address(ref Price price, int value, nint size);
    [DllImport("libc", EntryPoint = "memset")] public static extern void* Address(ref decimal amount, int value, nint size);
    [DllImport("libc", EntryPoint = "memset")] public static extern void* Address(decimal[] amounts, int value, nint size);
}
