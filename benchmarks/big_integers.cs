// Digits of pi by a spigot, modular powers, and a factorial as text.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

BigInteger q = 1, r = 0, t = 1;
long digits = 0;
for (long i = 1; i <= 3000; i++)
{
    long u = 3 * (3 * i + 1) * (3 * i + 2), digit = (long)((q * (27 * i - 12) + 5 * r) / (5 * t));
    (q, r, t) = (10 * q * i * (2 * i - 1), 10 * u * (q * (5 * i - 2) + r - digit * t), t * u);
    digits = digits * 7 + digit;
}
BigInteger modulus = (BigInteger.One << 1279) - 1, power = 3;
for (int i = 0; i < 25; i++) power = BigInteger.ModPow(power + i, modulus - 2, modulus);
string factorial = Enumerable.Range(1, 25000).Aggregate(BigInteger.One, (product, n) => product * n).ToString();
Console.WriteLine($"{digits} {power % 1000003} {factorial.Length} {factorial[..20]}");
