.module extern libc

.assembly extern System.Runtime
{
  .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A)
  .ver 10:0:0:0
}

.assembly extern System.Collections
{
  .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A)
  .ver 10:0:0:0
}

.assembly extern System.Console
{
  .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A)
  .ver 10:0:0:0
}

.assembly Sample
{
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.CompilationRelaxationsAttribute::.ctor(int32) = (01 00 08 00 00 00 00 00) // 8
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.RuntimeCompatibilityAttribute::.ctor() = ( // WrapNonExceptionThrows = true
      01 00 01 00 54 02 16 57 72 61 70 4E 6F 6E 45 78 63 65 70 74 69 6F 6E 54
      68 72 6F 77 73 01)
  .custom instance void [System.Runtime]System.Diagnostics.DebuggableAttribute::.ctor(valuetype [System.Runtime]System.Diagnostics.DebuggableAttribute/DebuggingModes) = (01 00 02 00 00 00 00 00) // 2
  .permissionset reqmin = (
      2E 01 80 8B 53 79 73 74 65 6D 2E 53 65 63 75 72 69 74 79 2E 50 65 72 6D
      69 73 73 69 6F 6E 73 2E 53 65 63 75 72 69 74 79 50 65 72 6D 69 73 73 69
      6F 6E 41 74 74 72 69 62 75 74 65 2C 20 53 79 73 74 65 6D 2E 52 75 6E 74
      69 6D 65 2C 20 56 65 72 73 69 6F 6E 3D 31 30 2E 30 2E 30 2E 30 2C 20 43
      75 6C 74 75 72 65 3D 6E 65 75 74 72 61 6C 2C 20 50 75 62 6C 69 63 4B 65
      79 54 6F 6B 65 6E 3D 62 30 33 66 35 66 37 66 31 31 64 35 30 61 33 61 15
      01 54 02 10 53 6B 69 70 56 65 72 69 66 69 63 61 74 69 6F 6E 01)
  .hash algorithm 0x00008004
  .ver 0:0:0:0
}

.class extern forwarder System.Uri
{
  .assembly extern System.Runtime
}

.module Sample.dll
.custom instance void [System.Runtime]System.Security.UnverifiableCodeAttribute::.ctor() = (01 00 00 00)
.custom instance void [System.Runtime]System.Runtime.CompilerServices.RefSafetyRulesAttribute::.ctor(int32) = (01 00 0B 00 00 00 00 00) // 11
.corflags 0x00000001

.class public explicit ansi sealed beforefieldinit Shop.Price
    extends [System.Runtime]System.ValueType
{
  .pack 4
  .size 16
  .field public static literal float64 Unknown = float64(0xFFF8000000000000) /* NaN */
  .field public static literal float64 Whole = float64(1.0)
  .field public static literal string Label = "\"é\"\n"
  .field public static literal string Lone = bytearray (00 D8)
  .field [0] public int64 Cents
  .field [8] public marshal(unsigned int8) bool 'value'

  .method public hidebysig instance int64 Doubled() cil managed
  {
    .maxstack 8
    IL_0000: ldarg.0
    IL_0001: ldfld      int64 Shop.Price::Cents
    IL_0006: ldc.i4.2
    IL_0007: conv.i8
    IL_0008: mul
    IL_0009: ret
  } // end of method Price::Doubled
} // end of class Shop.Price

.class public auto ansi sealed beforefieldinit Shop.Basket`1<class (class [System.Runtime]System.IComparable`1<!T>) T>
    extends [System.Runtime]System.Object
    implements [System.Runtime]System.IDisposable
{
  .custom instance void [System.Runtime]System.ObsoleteAttribute::.ctor(string) = ( // "Use a cart.", DiagnosticId = "S1"
      01 00 0B 55 73 65 20 61 20 63 61 72 74 2E 01 00 54 0E 0C 44 69 61 67 6E
      6F 73 74 69 63 49 64 02 53 31)
  .field private initonly class [System.Collections]System.Collections.Generic.List`1<!T> items

  .method public hidebysig specialname instance !T get_First() cil managed
  {
    .maxstack 8
    IL_0000: ldarg.0
    IL_0001: ldfld      class [System.Collections]System.Collections.Generic.List`1<!0> class Shop.Basket`1<!T>::items
    IL_0006: ldc.i4.0
    IL_0007: callvirt   instance !0 class [System.Collections]System.Collections.Generic.List`1<!T>::get_Item(int32)
    IL_000c: ret
  } // end of method Basket`1::get_First

  .method public hidebysig specialname instance void add_Emptied(class [System.Runtime]System.Action 'value') cil managed
  {
    .maxstack 8
    IL_0000: ret
  } // end of method Basket`1::add_Emptied

  .method public hidebysig specialname instance void remove_Emptied(class [System.Runtime]System.Action 'value') cil managed
  {
    .maxstack 8
    IL_0000: ret
  } // end of method Basket`1::remove_Emptied

  .method private hidebysig newslot virtual final instance void System.IDisposable.Dispose() cil managed
  {
    .override method instance void [System.Runtime]System.IDisposable::Dispose()
    .maxstack 8
    IL_0000: ret
  } // end of method Basket`1::System.IDisposable.Dispose

  .method public hidebysig instance int32 Depth(int32 n) cil managed
  {
    .maxstack 8
    IL_0000: ldarg.1
    IL_0001: brfalse.s  IL_000d
    IL_0003: ldarg.0
    IL_0004: ldarg.1
    IL_0005: ldc.i4.1
    IL_0006: sub
    IL_0007: call       instance int32 class Shop.Basket`1<!T>::Depth(int32)
    IL_000c: ret
    IL_000d: ldc.i4.0
    IL_000e: ret
  } // end of method Basket`1::Depth

  .method public hidebysig instance int32 Height(int32 levels) cil managed
  {
    .maxstack 8
    IL_0000: ldarg.1
    IL_0001: brfalse.s  IL_000d
    IL_0003: ldarg.0
    IL_0004: ldarg.1
    IL_0005: ldc.i4.1
    IL_0006: sub
    IL_0007: call       instance int32 class Shop.Basket`1<!T>::Height(int32)
    IL_000c: ret
    IL_000d: ldc.i4.0
    IL_000e: ret
  } // end of method Basket`1::Height

  .method public hidebysig specialname rtspecialname instance void .ctor() cil managed
  {
    .maxstack 8
    IL_0000: ldarg.0
    IL_0001: newobj     instance void class [System.Collections]System.Collections.Generic.List`1<!T>::.ctor()
    IL_0006: stfld      class [System.Collections]System.Collections.Generic.List`1<!0> class Shop.Basket`1<!T>::items
    IL_000b: ldarg.0
    IL_000c: call       instance void [System.Runtime]System.Object::.ctor()
    IL_0011: ret
  } // end of method Basket`1::.ctor

  .property instance !T First()
  {
    .get instance !0 Shop.Basket`1::get_First()
  }

  .event [System.Runtime]System.Action Emptied
  {
    .addon instance void Shop.Basket`1::add_Emptied(class [System.Runtime]System.Action)
    .removeon instance void Shop.Basket`1::remove_Emptied(class [System.Runtime]System.Action)
  }

  .class nested public auto ansi sealed Size<class (class [System.Runtime]System.IComparable`1<!T>) T>
      extends [System.Runtime]System.Enum
  {
    .field public specialname rtspecialname uint8 value__
    .field public static literal valuetype Shop.Basket`1/Size<!T> Small = uint8(1)
  } // end of class Size
} // end of class Shop.Basket`1

.class public abstract auto ansi sealed beforefieldinit Shop.Till
    extends [System.Runtime]System.Object
{
  .method private hidebysig specialname static valuetype [System.Runtime]System.ReadOnlySpan`1<uint8> get_Coins() cil managed
  {
    .maxstack 8
    IL_0000: ldsflda    valuetype '<PrivateImplementationDetails>'/'__StaticArrayInitTypeSize=3' '<PrivateImplementationDetails>'::'78026285C2FDD16B3165808B8C3D1DDECA7BD12B27BE4C80542DB1881D15DB4A'
    IL_0005: ldc.i4.3
    IL_0006: newobj     instance void valuetype [System.Runtime]System.ReadOnlySpan`1<uint8>::.ctor(void*, int32)
    IL_000b: ret
  } // end of method Till::get_Coins

  .method private hidebysig static pinvokeimpl("libc" as "puts" lasterr winapi) int32 Print(string marshal(lpstr) text, [opt] int32 copies) cil managed preservesig
  {
    .param [2] = int32(1)
  } // end of method Till::Print

  .method public hidebysig static object Pick<U>(class [System.Collections]System.Collections.Generic.Dictionary`2<string, !!U[]> shelves, bool named, int32[0...,0...] grid) cil managed
  {
    .maxstack 8
    IL_0000: ldarg.1
    IL_0001: brtrue.s   IL_0005
    IL_0003: ldnull
    IL_0004: ret
    IL_0005: ldarg.0
    IL_0006: ldstr      "top"
    IL_000b: callvirt   instance !1 class [System.Collections]System.Collections.Generic.Dictionary`2<string, !!U[]>::get_Item(!0)
    IL_0010: ldarg.2
    IL_0011: ldc.i4.0
    IL_0012: ldc.i4.1
    IL_0013: call       instance int32 int32[0...,0...]::Get(int32, int32)
    IL_0018: ldelem     !!U
    IL_001d: box        !!U
    IL_0022: ret
  } // end of method Till::Pick

  .method public hidebysig static int32 Parse(string text) cil managed
  {
    .maxstack 2
    .locals init (int32 V_0,
                  valuetype Shop.Price V_1)
    .try
    {
      .try
      {
        IL_0000: ldarg.0
        IL_0001: call       int32 [System.Runtime]System.Int32::Parse(string)
        IL_0006: stloc.0
        IL_0007: leave.s    IL_004d
      }
      filter
      {
        IL_0009: isinst     [System.Runtime]System.FormatException
        IL_000e: dup
        IL_000f: brtrue.s   IL_0015
        IL_0011: pop
        IL_0012: ldc.i4.0
        IL_0013: br.s       IL_0022
        IL_0015: pop
        IL_0016: ldarg.0
        IL_0017: callvirt   instance int32 [System.Runtime]System.String::get_Length()
        IL_001c: ldc.i4.3
        IL_001d: cgt
        IL_001f: ldc.i4.0
        IL_0020: cgt.un
        IL_0022: endfilter
      }
      {
        IL_0024: pop
        IL_0025: ldc.i4.m1
        IL_0026: stloc.0
        IL_0027: leave.s    IL_004d
      }
      catch [System.Runtime]System.OverflowException
      {
        IL_0029: pop
        IL_002a: ldc.i4     1000
        IL_002f: stloc.0
        IL_0030: leave.s    IL_004d
      }
    }
    finally
    {
      IL_0032: ldloca.s   V_1
      IL_0034: dup
      IL_0035: initobj    Shop.Price
      IL_003b: call       instance int64 Shop.Price::Doubled()
      IL_0040: conv.r4
      IL_0041: ldc.r4     0.5
      IL_0046: mul
      IL_0047: call       void [System.Console]System.Console::WriteLine(float32)
      IL_004c: endfinally
    }
    IL_004d: ldloc.0
    IL_004e: ret
  } // end of method Till::Parse

  .property valuetype [System.Runtime]System.ReadOnlySpan`1<uint8> Coins()
  {
    .get valuetype [System.Runtime]System.ReadOnlySpan`1<uint8> Shop.Till::get_Coins()
  }
} // end of class Shop.Till

.class private auto ansi sealed '<PrivateImplementationDetails>'
    extends [System.Runtime]System.Object
{
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.CompilerGeneratedAttribute::.ctor() = (01 00 00 00)
  .field assembly static initonly valuetype '<PrivateImplementationDetails>'/'__StaticArrayInitTypeSize=3' '78026285C2FDD16B3165808B8C3D1DDECA7BD12B27BE4C80542DB1881D15DB4A' at I_00002D60
  .data cil I_00002D60 = bytearray (01 02 05)

  .class nested assembly explicit ansi sealed '__StaticArrayInitTypeSize=3'
      extends [System.Runtime]System.ValueType
  {
    .pack 1
    .size 3
  } // end of class '__StaticArrayInitTypeSize=3'
} // end of class '<PrivateImplementationDetails>'
