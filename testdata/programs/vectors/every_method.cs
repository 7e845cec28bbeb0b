// Calls every static method of the vector and x86 classes on awkward values, and prints a hash for each name.
// It needs a processor with AVX2. Record it with DOTNET_EnableAVX512=0.
// needs: x86 vectors
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

unsafe class Program
{
    const int Slot = 128, Slots = 34, Rounds = 12;
    static readonly byte* memory = (byte*)NativeMemory.AlignedAlloc(Slot * Slots, 64);
    static readonly Type[] Lanes =
        [typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long), typeof(ulong), typeof(float), typeof(double)];
    static readonly double[] Reals =
        [0, -0.0, 1, -1, 0.5, 1.5, 2.5, -2.5, 3.75, 100.125, -7e9, 3e9, 1e19, 1e-40, double.NaN, double.PositiveInfinity, double.NegativeInfinity];
    // What these give is partly undefined, such as which of two NaNs wins, or differs between processors.
    static readonly string[] Unspecified =
        ["Reciprocal", "CpuId", "ScalarUnsafe", "256Unsafe", "128Unsafe", "4Unsafe", "3Unsafe", "ShuffleNative", "64Native", "UInt32Native", "Vector512", "ClampNative", "Cross"];
    static ulong state, hash;

    static void Main()
    {
        try { Avx.StoreAligned(memory + 16, Vector256<byte>.Zero); } catch (NullReferenceException) { Console.WriteLine("not aligned"); }
        Type[] classes =
        [
            typeof(X86Base), typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42), typeof(Avx), typeof(Avx2),
            typeof(Fma), typeof(Bmi1), typeof(Bmi2), typeof(Popcnt), typeof(Lzcnt), typeof(Aes), typeof(Pclmulqdq),
            typeof(Vector128), typeof(Vector256), typeof(Vector), typeof(Vector128<>), typeof(Vector256<>), typeof(Vector<>),
            typeof(Vector2), typeof(Vector3), typeof(Vector4),
        ];
        foreach (Type type in classes)
        {
            var hashes = MethodsOf(type).Where(IsCallable).GroupBy(m => m.Name).OrderBy(g => g.Key, StringComparer.Ordinal)
                .Select(g => $"{g.Key}={g.Aggregate(0UL, (sum, m) => sum + Try(m)) % 65521:x4}");
            foreach (string[] line in hashes.Chunk(6))
                Console.WriteLine($"{type.Name}: {string.Join(' ', line)}");
        }
    }

    static IEnumerable<MethodInfo> MethodsOf(Type type)
    {
        if (type.IsGenericTypeDefinition)
            return Lanes.SelectMany(lane => MethodsOf(type.MakeGenericType(lane)));
        return type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly).SelectMany(Instances)
            .Concat(type.GetNestedType("X64") is { } wide ? MethodsOf(wide) : []);
    }

    static IEnumerable<MethodInfo> Instances(MethodInfo m) => m.GetGenericArguments().Length switch
    {
        0 => [m],
        1 when !m.Name.StartsWith("As") => Lanes.Select(lane => m.MakeGenericMethod(lane)),
        1 => [m.MakeGenericMethod(typeof(short))],
        _ => [],
    };

    static bool IsCallable(MethodInfo m) =>
        !Unspecified.Any(m.Name.Contains) && m.GetParameters().All(p => !p.ParameterType.IsByRefLike && !p.ParameterType.IsArray);

    static Type LaneOf(Type t) =>
        t.HasElementType ? LaneOf(t.GetElementType()) : t.IsGenericType ? t.GetGenericArguments()[0] : t.IsPrimitive || t.IsEnum ? t : typeof(float);

    static ulong Next()
    {
        state = state * 6364136223846793005 + 1442695040888963407;
        return state ^ state >> 29;
    }

    static void Fill(byte* at, Type lane, bool isIndex)
    {
        int size = lane == typeof(void) || lane.IsEnum ? 1 : Marshal.SizeOf(lane);
        for (byte* p = at; p < at + Slot; p += size)
        {
            ulong bits = Next(), kind = bits >> 61, top = 1UL << (8 * size - 1);
            ulong value = isIndex ? bits >> 62 : kind switch { 0 => 0, 1 => ulong.MaxValue, 2 => top, 3 => top - 1, 4 or 5 => (bits >> 20) % 35, _ => Next() };
            double real = Reals[(bits >> 20) % (ulong)Reals.Length];
            if (lane == typeof(float)) *(float*)p = (float)real;
            else if (lane == typeof(double)) *(double*)p = real;
            else Buffer.MemoryCopy(&value, p, size, size);
        }
    }

    // A small operand is a constant in one caller, and a variable in the other.
    static ulong Try(MethodInfo m)
    {
        ParameterInfo[] parameters = m.GetParameters();
        Action[] callers = parameters.Any(IsSmall) ? [Caller(m, false), Caller(m, true)] : [Caller(m, false)];
        state = hash = 1;
        for (int round = 0; round < Rounds; round++)
        {
            new Span<byte>(memory, Slot).Clear();
            foreach (ParameterInfo p in parameters)
            {
                byte* slot = memory + Slot * (p.Position + 1);
                Fill(slot, LaneOf(p.ParameterType), p.Name == "elementOffset" || p.Name == "index" && m.Name.StartsWith("Gather") || p.ParameterType.IsEnum);
                if (p.Name == "scale") *slot = (byte)(1 << round % 4);
                if (round % 4 == 3 && p.Name == "right" && p.ParameterType == parameters[0].ParameterType) Buffer.MemoryCopy(memory + Slot, slot, Slot, Slot);
            }
            try { callers[round % callers.Length](); }
            catch (Exception e) when (e is ArithmeticException or ArgumentException) { hash += 7; continue; }
            for (int i = 0; i < Slot * (parameters.Length + 1); i += 8)
                hash = BitOperations.RotateLeft(hash ^ *(ulong*)(memory + i), 23) * 1099511628211;
        }
        return hash;
    }

    static bool IsSmall(ParameterInfo p) =>
        p.Position > 0 && (p.ParameterType == typeof(byte) && p.Member.Name != "Create" || p.ParameterType == typeof(int) && p.Name is "index" or "shiftCount");

    static Action Caller(MethodInfo m, bool withConstants)
    {
        var caller = new DynamicMethod(m.Name, null, null, typeof(Program).Module);
        ILGenerator il = caller.GetILGenerator();
        void Address(int slot) { il.Emit(OpCodes.Ldc_I8, (long)(memory + Slot * slot)); il.Emit(OpCodes.Conv_U); }
        if (m.ReturnType != typeof(void)) Address(0);
        foreach (ParameterInfo p in m.GetParameters())
        {
            if (withConstants && IsSmall(p) && p.Name != "scale") { il.Emit(OpCodes.Ldc_I4, p.Name == "index" ? 1 : 5); continue; }
            Address(p.Position + 1);
            if (!p.ParameterType.HasElementType) il.Emit(OpCodes.Ldobj, p.ParameterType);
        }
        il.Emit(OpCodes.Call, m);
        if (m.ReturnType != typeof(void)) il.Emit(OpCodes.Stobj, m.ReturnType);
        il.Emit(OpCodes.Ret);
        return caller.CreateDelegate<Action>();
    }
}
