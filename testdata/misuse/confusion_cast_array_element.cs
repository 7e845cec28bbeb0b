// Stores a number in an array of references that was cast to an array of the same stride.
// finding: type-confusion
using System;
using System.Runtime.CompilerServices;

var slots = new object[4];
long[] numbers = Unsafe.As<long[]>(slots);
numbers[0] = 0;
Console.WriteLine(Unsafe.As<double[]>(new long[4])[1] = 2.5);
numbers[1] = 12345; // <- here
