.method public hidebysig instance int64 Doubled() cil managed
{
  .maxstack 8
  // Sample.cs:17: public long Doubled() => Cents * 2;
  IL_0000: ldarg.0                                // [valuetype Shop.Price&]  Pushes the first argument, which is `this` if the method is not static.
  IL_0001: ldfld      int64 Shop.Price::Cents     // [int64]  Pops an instance, or its address, and pushes the value of its field.
  IL_0006: ldc.i4.2                               // [int64, int32]  Pushes a constant 32-bit integer.
  IL_0007: conv.i8                                // [int64, int64]  Converts the top number to a 64-bit integer, unchecked.
  IL_0008: mul                                    // [int64]  Pops two numbers and pushes their product.
  IL_0009: ret                                    // []  Returns to the caller, with the top value if the method has a result.
} // end of method Price::Doubled
.method public hidebysig specialname instance !T get_First() cil managed
{
  .maxstack 8
  // Sample.cs:25: public T First => items[0];
  IL_0000: ldarg.0                                // [class Shop.Basket`1<!T>]  Pushes the first argument, which is `this` if the method is not static.
  IL_0001: ldfld      class [System.Collections]System.Collections.Generic.List`1<!0> class Shop.Basket`1<!T>::items // [class System.Collections.Generic.List`1<!T>]  Pops an instance, or its address, and pushes the value of its field.
  IL_0006: ldc.i4.0                               // [class System.Collections.Generic.List`1<!T>, int32]  Pushes a constant 32-bit integer.
  IL_0007: callvirt   instance !0 class [System.Collections]System.Collections.Generic.List`1<!T>::get_Item(int32) // [!T]  Pops an object and the arguments, checks for null and calls that object's version of the method.
  IL_000c: ret                                    // []  Returns to the caller, with the top value if the method has a result.
} // end of method Basket`1::get_First
.method public hidebysig static object Pick<U>(class [System.Collections]System.Collections.Generic.Dictionary`2<string, !!U[]> shelves, bool named, int32[0...,0...] grid) cil managed
{
  .maxstack 8
  // Sample.cs:42: named ? shelves["top"][grid[0, 1]] : null;
  IL_0000: ldarg.1                                // [int32]  Pushes the value of an argument.
  IL_0001: brtrue.s   IL_0005                     // []  Pops a value and jumps unless it is false, zero or null.
  IL_0003: ldnull                                 // [null]  Pushes a null reference.
  IL_0004: ret                                    // []  Returns to the caller, with the top value if the method has a result.
  IL_0005: ldarg.0                                // [class System.Collections.Generic.Dictionary`2<string, !!U[]>]  Pushes the first argument, which is `this` if the method is not static.
  IL_0006: ldstr      "top"                       // [class System.Collections.Generic.Dictionary`2<string, !!U[]>, string]  Pushes a string literal.
  IL_000b: callvirt   instance !1 class [System.Collections]System.Collections.Generic.Dictionary`2<string, !!U[]>::get_Item(!0) // [!!U[]]  Pops an object and the arguments, checks for null and calls that object's version of the method.
  IL_0010: ldarg.2                                // [!!U[], int32[0...,0...]]  Pushes the value of an argument.
  IL_0011: ldc.i4.0                               // [!!U[], int32[0...,0...], int32]  Pushes a constant 32-bit integer.
  IL_0012: ldc.i4.1                               // [!!U[], int32[0...,0...], int32, int32]  Pushes a constant 32-bit integer.
  IL_0013: call       instance int32 int32[0...,0...]::Get(int32, int32) // [!!U[], int32]  Pops the arguments, calls exactly this method and pushes its result, if any.
  IL_0018: ldelem     !!U                         // [!!U]  Pops an array and an index, and pushes that element.
  IL_001d: box        !!U                         // [boxed !!U]  Pops a value and pushes an object that holds a copy of it.
  IL_0022: ret                                    // []  Returns to the caller, with the top value if the method has a result.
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
      // Sample.cs:48: return int.Parse(text);
      IL_0000: ldarg.0                                // [string]  Pushes the first argument, which is `this` if the method is not static.
      IL_0001: call       int32 [System.Runtime]System.Int32::Parse(string) // [int32]  Pops the arguments, calls exactly this method and pushes its result, if any.
      IL_0006: stloc.0                                // []  Pops a value into a local variable.
      IL_0007: leave.s    IL_004d                     // []  Jumps out of a try or catch block, running the finally blocks on the way.
    }
    filter
    {
      IL_0009: isinst     [System.Runtime]System.FormatException // [System.FormatException]  Keeps the top object if it is of the type, and else replaces it with null.
      IL_000e: dup                                    // [System.FormatException, System.FormatException]  Pushes a second copy of the top value.
      IL_000f: brtrue.s   IL_0015                     // [System.FormatException]  Pops a value and jumps unless it is false, zero or null.
      IL_0011: pop                                    // []  Throws away the top value.
      IL_0012: ldc.i4.0                               // [int32]  Pushes a constant 32-bit integer.
      IL_0013: br.s       IL_0022                     // [int32]  Jumps to the label.
      IL_0015: pop                                    // []  Throws away the top value.
      // Sample.cs:50: catch (FormatException) when (text.Length > 3)
      IL_0016: ldarg.0                                // [string]  Pushes the first argument, which is `this` if the method is not static.
      IL_0017: callvirt   instance int32 [System.Runtime]System.String::get_Length() // [int32]  Pops an object and the arguments, checks for null and calls that object's version of the method.
      IL_001c: ldc.i4.3                               // [int32, int32]  Pushes a constant 32-bit integer.
      IL_001d: cgt                                    // [int32]  Pops a and b, and pushes 1 if a > b, else 0.
      IL_001f: ldc.i4.0                               // [int32, int32]  Pushes a constant 32-bit integer.
      IL_0020: cgt.un                                 // [int32]  Pops a and b, and pushes 1 if a > b without sign or either is NaN, else 0; it also tests for not null.
      IL_0022: endfilter                              // []  Ends a filter with its popped verdict: 1 to handle the exception, 0 to pass it on.
    }
    {
      IL_0024: pop                                    // []  Throws away the top value.
      // Sample.cs:52: return -1;
      IL_0025: ldc.i4.m1                              // [int32]  Pushes the 32-bit integer -1.
      IL_0026: stloc.0                                // []  Pops a value into a local variable.
      IL_0027: leave.s    IL_004d                     // []  Jumps out of a try or catch block, running the finally blocks on the way.
    }
    catch [System.Runtime]System.OverflowException
    {
      // Sample.cs:54: catch (OverflowException)
      IL_0029: pop                                    // []  Throws away the top value.
      // Sample.cs:56: return 1000;
      IL_002a: ldc.i4     1000                        // [int32]  Pushes a constant 32-bit integer.
      IL_002f: stloc.0                                // []  Pops a value into a local variable.
      IL_0030: leave.s    IL_004d                     // []  Jumps out of a try or catch block, running the finally blocks on the way.
    }
  }
  finally
  {
    // Sample.cs:60: Console.WriteLine(new Price().Doubled() * 0.5f);
    IL_0032: ldloca.s   V_1                         // [valuetype Shop.Price&]  Pushes the address of a local variable.
    IL_0034: dup                                    // [valuetype Shop.Price&, valuetype Shop.Price&]  Pushes a second copy of the top value.
    IL_0035: initobj    Shop.Price                  // [valuetype Shop.Price&]  Pops an address and sets the value there to all zeros.
    IL_003b: call       instance int64 Shop.Price::Doubled() // [int64]  Pops the arguments, calls exactly this method and pushes its result, if any.
    IL_0040: conv.r4                                // [float32]  Converts the top number to a 32-bit float.
    IL_0041: ldc.r4     0.5                         // [float32, float32]  Pushes a constant 32-bit float.
    IL_0046: mul                                    // [float32]  Pops two numbers and pushes their product.
    IL_0047: call       void [System.Console]System.Console::WriteLine(float32) // []  Pops the arguments, calls exactly this method and pushes its result, if any.
    // Sample.cs:61: }
    IL_004c: endfinally                             // []  Ends a finally or fault block, and resumes whatever made it run.
  }
  // Sample.cs:62: }
  IL_004d: ldloc.0                                // [int32]  Pushes the value of a local variable.
  IL_004e: ret                                    // []  Returns to the caller, with the top value if the method has a result.
} // end of method Till::Parse
