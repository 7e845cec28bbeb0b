package typestest

import (
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
)

// Layers compiles three libraries, and returns their paths. The last, Plans, needs the others for its bases, fields,
// signatures, constraints, handlers and code, so that loading it can fail at many points.
func Layers(t testing.TB) []string {
	t.Helper()
	units := sdktest.Library(t, "Units", unitsSource)
	figures := sdktest.Library(t, "Figures", figuresSource, units)
	return []string{units, figures, sdktest.Library(t, "Plans", plansSource, figures, units)}
}

const unitsSource = `
public struct Length { public double Value; public object Unit; }
public enum Side : byte { Left, Right }
public class TooLong : System.Exception { }
public static class Convert { public static readonly double Inch = 2.54; public static double Twice(double x) => 2 * x; }`

const figuresSource = `
public interface IScalable { void Scale(Length by); double Area() => 0; }
public interface IMaker<out T> { T Make(); }
public struct Box<T> { public byte Tag; public T Content; public Side Side; }
public abstract class Figure : IScalable {
    public Length Width;
    public abstract void Scale(Length by);
    public virtual double Area() => Convert.Twice(Width.Value);
}`

const plansSource = `
using System;
using System.Collections.Generic;
public struct Wall { public int Id; public Box<Length> Size; public Side Side; }
public sealed class Room : Figure, IMaker<Room> {
    public Wall Wall;
    public override void Scale(Length by) { Width.Value *= by.Value; }
    public Room Make() => new Room { Wall = Wall };
}
public class Door : IScalable { public void Scale(Length by) { } }
public class Window : IScalable { void IScalable.Scale(Length by) { } }
public class Floor<T> : List<Box<T>> where T : Figure { public double First() => this[0].Content.Area(); }
public static class Plan {
    static Wall last;
    static double Measure(Room room) => room.Area() + room.Make().Area() * Convert.Inch;
    static object Keep(int id) { last = new Wall { Id = id, Side = Side.Right }; return last; }
    static int Guarded(Door door) {
        try { ((IScalable)door).Scale(default); return 1; }
        catch (TooLong) { return 2; }
        finally { last.Id++; }
    }
    static double Sum(Floor<Room> floor) { double sum = floor.First(); foreach (var b in floor) sum += b.Content.Area(); return sum; }
    static int Outer(int n) => Inner(n) + 1;
    static int Inner(int n) { Length length = default; length.Value = n; return (int)length.Value; }
    static Func<double, double> Doubler() => Convert.Twice;
    static bool IsFigure(object o) => o is Figure || o is Box<Side>[];
}`
