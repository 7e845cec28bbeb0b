// A pointer into an emitted assembly is kept, and the assembly is not.
// finding: dangling-function
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Compile()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Rules"), AssemblyBuilderAccess.RunAndCollect);
        var type = assembly.DefineDynamicModule("Rules").DefineType("Rule", TypeAttributes.Public);
        var il = type.DefineMethod("Answer", MethodAttributes.Public | MethodAttributes.Static, typeof(int), null).GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_7);
        il.Emit(OpCodes.Ret);
        return type.CreateType().GetMethod("Answer").MethodHandle.GetFunctionPointer();
    }

    static void Main()
    {
        var answer = (delegate*<int>)Compile();
        GC.Collect();
        Console.WriteLine(answer()); // <- here
    }
}
