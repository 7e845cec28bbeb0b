// Returns an array once more, when the pool would already have lent it to another owner.
// finding: double-free
using System;
using System.Buffers;

var pool = ArrayPool<string>.Create();
string[] first = pool.Rent(20);
pool.Return(first);
string[] second = pool.Rent(20);
second[0] = "mine";
pool.Return(first, clearArray: true); // <- here
Console.WriteLine(second[0]);
