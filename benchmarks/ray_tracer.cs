// Traces spheres with Vector3, and shades them with the transcendental functions.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

Sphere[] scene = Enumerable.Range(0, 24).Select(i => new Sphere(new(4 * MathF.Cos(i), 3 * MathF.Sin(i * 2), 9 + i % 5), 0.6f + i % 3 * 0.3f)).ToArray();
double light = 0;
for (int row = 0; row < 1400; row++)
    for (int column = 0; column < 1400; column++)
        light += Math.Pow(Trace(Vector3.Zero, Vector3.Normalize(new(column / 1400f - 0.5f, row / 1400f - 0.5f, 1)), 3).Length(), 1 / 2.2);
Console.WriteLine($"{light / 1e4:F0}");

Vector3 Trace(Vector3 origin, Vector3 direction, int bounces)
{
    Sphere hit = null;
    float nearest = float.MaxValue;
    foreach (Sphere sphere in scene)
        if (sphere.Distance(origin, direction) is > 0.001f and var distance && distance < nearest) (hit, nearest) = (sphere, distance);
    if (hit == null || bounces == 0) return new Vector3(0.5f + 0.5f * MathF.Sin(direction.Y * 9), 0.7f, MathF.Exp(-direction.X));
    Vector3 point = origin + nearest * direction, normal = Vector3.Normalize(point - hit.Centre);
    return 0.6f * Trace(point, Vector3.Reflect(direction, normal), bounces - 1) + new Vector3(MathF.Max(0, normal.Y));
}

record Sphere(Vector3 Centre, float Radius)
{
    public float Distance(Vector3 origin, Vector3 direction)
    {
        Vector3 offset = origin - Centre;
        float along = Vector3.Dot(offset, direction), square = along * along - offset.LengthSquared() + Radius * Radius;
        return square < 0 ? -1 : -along - MathF.Sqrt(square);
    }
}
