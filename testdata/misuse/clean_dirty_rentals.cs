// Finds in a rented array what its last owner left there, as long as no one asked to clear it.
// finding: none
using System;
using System.Buffers;

var pool = ArrayPool<(string Name, int Round)>.Create();
int kept = 0;
for (int round = 0; round < 100; round++)
{
    var entries = pool.Rent(5000);
    if (entries[^1] == ($"entry {round - 1}", round - 1)) kept++;
    entries[^1] = ($"entry {round}", round);
    pool.Return(entries, clearArray: round % 10 == 0);
    GC.Collect(0);
}
Console.WriteLine(kept);
