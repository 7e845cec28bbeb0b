// Holds the functions that generated code computes itself against series in fixed point, and on exact cases.
using System;
using System.Numerics;

const int Bits = 300;
BigInteger one = BigInteger.One << Bits;
var random = new Random(1);
double Near(double size) => (2 * random.NextDouble() - 1) * size;

Check("exp", () => Near(Math.ScaleB(20, -random.Next(30))), Math.Exp, x => Series(Fixed(x), n => 1));
Check("sin", () => Near(random.Next(2) == 0 ? 30 : 0.1), Math.Sin, Sin);
Check("cos", () => random.Next(2) == 0 ? Near(30) : random.Next(1, 20) * Math.PI / 2, Math.Cos, Cos);
Check("log", () => random.Next(2) == 0 ? 1 + Near(0.02) : Math.Exp(Near(10)), Math.Log, Log);
Check("pow", () => 1 + Near(0.6), x => Math.Pow(x, 31.25), x => Series(Log(x) * 125 / 4, n => 1));
Check("tan", () => Near(10), Math.Tan, x => Sin(x) * one / Cos(x));
Check("log2", () => Math.Exp(Near(10)), Math.Log2, x => Log(x) * one / Log(2));
Check("atan2", () => Near(4), x => Math.Atan2(-1.25, x), x => Angle(-1.25, x));
Check("acos", () => Near(1), Math.Acos, x => Fixed(Math.Acos(x)) + (Cos(Math.Acos(x)) - Fixed(x)) * one / Sin(Math.Acos(x)));
foreach (double x in new[] { 7.5, -7.5, -0.0, 0.3, 6, 1e300, 0.9999999999999999, double.PositiveInfinity })
    Console.WriteLine($"{x}: {x % 2} {x % -0.1} {x % 0} {x % double.NegativeInfinity} {(float)x % 0.3f} {Math.Tanh(x):G14} {Math.Asin(x):G15} {Math.Atan(x):G15} {Math.Log10(x * 1e3 / x)}");

foreach (double x in new[] { 0, -0.0, 1, -1, 2, 10, 0.5, 709, -740, 1e9, 1e300, 5e-324, double.NaN, double.PositiveInfinity })
    Console.WriteLine($"{x}: {Math.Exp(x)} {Math.Log(x)} {Math.Sin(x):G15} {Math.Cos(x):G15} {Math.Pow(x, 2)} {Math.Pow(x, 22)} {Math.Pow(1, x)} {Math.Pow(x, 0)} {Math.Pow(2, x)} " +
        $"{MathF.Exp((float)x)} {MathF.Log((float)x)} {MathF.Sin((float)x)} {MathF.Pow((float)x, 3)}");

void Check(string name, Func<double> argument, Func<double, double> function, Func<double, BigInteger> exact)
{
    int wrong = 0;
    for (int i = 0; i < 300; i++)
    {
        double x = argument(), y = function(x);
        if (100 * BigInteger.Abs(Fixed(y) - exact(x)) > 56 * Fixed(Math.BitIncrement(Math.Abs(y)) - Math.Abs(y))) wrong++;
    }
    Console.WriteLine($"{name}: {wrong} are off by more than 0.56 of the last place");
}

BigInteger Fixed(double x) => new(Math.ScaleB(x, Bits));

BigInteger Sin(double x) => Series(Fixed(x), n => n % 2 * (2 - n % 4));
BigInteger Cos(double x) => Series(Fixed(x), n => (n + 1) % 2 * (1 - n % 4));

BigInteger Angle(double y, double x)
{
    double guess = Math.Atan2(y, x);
    return Fixed(guess) + (Fixed(y) * Cos(guess) - Fixed(x) * Sin(guess)) * one / (Fixed(x) * Cos(guess) + Fixed(y) * Sin(guess));
}

BigInteger Series(BigInteger x, Func<int, int> sign)
{
    BigInteger sum = 0, term = one;
    for (int n = 0; !term.IsZero; term = (term * x >> Bits) / ++n) sum += sign(n) * term;
    return sum;
}

// One step of Newton's method doubles the correct digits.
BigInteger Log(double x)
{
    BigInteger guess = Fixed(Math.Log(x));
    return guess + (Fixed(x) * Series(-guess, n => 1) >> Bits) - one;
}
