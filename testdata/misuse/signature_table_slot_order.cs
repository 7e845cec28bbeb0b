// A hand-made method table is filled in one order and called in another.
// finding: signature-mismatch
using System;
using System.Runtime.InteropServices;

unsafe struct Shape
{
    public void** Methods;
    public double Width, Height;
}

static unsafe class Rectangle
{
    public static readonly void** Methods = Build();

    static double Area(Shape* self) => self->Width * self->Height;

    static int Corners(Shape* self) => 4;

    static void Scale(Shape* self, double factor)
    {
        self->Width *= factor;
        self->Height *= factor;
    }

    static void** Build()
    {
        var methods = (void**)NativeMemory.Alloc(3, (nuint)sizeof(void*));
        methods[0] = (delegate*<Shape*, double, void>)&Scale;
        methods[1] = (delegate*<Shape*, int>)&Corners;
        methods[2] = (delegate*<Shape*, double>)&Area;
        return methods;
    }
}

static unsafe class Program
{
    enum Slot { Scale, Area, Corners }

    static void Scale(Shape* shape, double factor) => ((delegate*<Shape*, double, void>)shape->Methods[(int)Slot.Scale])(shape, factor);

    static double Area(Shape* shape)
    {
        return ((delegate*<Shape*, double>)shape->Methods[(int)Slot.Area])(shape); // <- here
    }

    static void Main()
    {
        var door = new Shape { Methods = Rectangle.Methods, Width = 0.9, Height = 2 };
        Scale(&door, 2);
        Console.WriteLine(door.Height);
        Console.WriteLine(Area(&door) > 0);
    }
}
