// The counter is a field of a struct. Each
// copy of the unrolled loop must still see its
// own value.
using System.Runtime.CompilerServices;

struct Point { public int X, Y; }

static class Program
{
    static void Count()
    {
        var point = new Point();
        for (point.X = 0; point.X < 2; point.X++)
            Show(point);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Show(Point point) => Console.WriteLine($"{point.X} {point.Y}");

    static void Main() => Count();
}
