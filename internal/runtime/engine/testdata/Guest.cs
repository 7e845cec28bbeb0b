// What the engine's tests call. Every method takes and returns ints.
using System;
using System.Runtime.CompilerServices;

public static class Guest
{
    public static void Main() { }

    public static int Square(int x) => x * x;

    public static int TwoLoops(int turns)
    {
        int sum = 0;
        for (int turn = 0; turn < turns; turn++)
        {
            for (int i = 0; i < 8; i++) sum += i;
            for (int i = 0; i < 4; i++) sum += i;
        }
        return sum;
    }

    public static int Loop(int turns)
    {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += i % 7;
        return sum;
    }

    interface IShape { int Sides(); }
    abstract class Shape : IShape { public abstract int Sides(); }
    sealed class Polygon<T> : Shape { public override int Sides() => Unsafe.SizeOf<T>(); }
    sealed class Nested<T> : Shape { public override int Sides() => -Unsafe.SizeOf<T>(); }

    static readonly Shape[] shapes =
    [
        new Polygon<byte>(), new Polygon<short>(), new Polygon<int>(), new Polygon<long>(), new Polygon<Guid>(),
        new Nested<byte>(), new Nested<short>(), new Nested<int>(), new Nested<long>(), new Nested<Guid>(),
    ];

    // Sides reaches one method by a virtual call, an interface call and a delegate.
    public static int Sides(int index)
    {
        Shape shape = shapes[index];
        Func<int> bound = shape.Sides;
        return shape.Sides() + Hide(shape).Sides() + bound();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static IShape Hide(Shape shape) => shape;

    static int log;
    static bool Note(int step, bool answer = true) { log = log * 31 + step; return answer; }

    // Unwind makes a frame for each three bits of a plan, throws at the bottom, and returns a hash of the handlers that ran.
    public static int Unwind(int plan)
    {
        log = 1;
        try { Frame(plan); } catch (FormatException) { Note(9); }
        return log;
    }

    static void Frame(int plan)
    {
        if (plan == 0) throw new FormatException();
        int rest = plan >> 3;
        switch (plan & 7)
        {
            case 1: try { Frame(rest); } finally { Note(1); } break;
            case 2: try { Frame(rest); } catch (FormatException) { Note(2); } break;
            case 3: try { Frame(rest); } catch (FormatException) { Note(3); throw; } break;
            case 4: try { Frame(rest); } catch when (Note(4, false)) { } break;
            case 5: try { Frame(rest); } catch when (Note(5)) { Note(6); } break;
            case 6: try { Frame(rest); } catch (ArgumentException) { Note(7); } break;
            default: Frame(rest); break;
        }
    }
}
