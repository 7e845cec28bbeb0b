// Replaces random accounts of a large ledger, and prints how long batches of 16 steps took, in milliseconds: the time that 90%
// stayed within, then 99% and so on, and last the longest. internal/testing/pauses does the same work in Go.
using System;
using System.Diagnostics;
using System.Linq;

const int Accounts = 1_500_000, Batches = 400_000, Batch = 16;
var ledger = new Account[Accounts];
for (int i = 0; i < Accounts; i++) ledger[i] = new Account(i);

var waits = new long[Batches];
ulong random = 1;
long last = Stopwatch.GetTimestamp();
for (int batch = 0; batch < Batches; batch++)
{
    for (int step = 0; step < Batch; step++)
    {
        random = random * 6364136223846793005 + 1442695040888963407;
        int index = (int)((random >> 33) % Accounts);
        ledger[index] = new Account(ledger[index].Latest.Amount + 1);
    }
    long now = Stopwatch.GetTimestamp();
    waits[batch] = now - last;
    last = now;
}
Array.Sort(waits);
int[] longer = [Batches / 10, Batches / 100, Batches / 1000, Batches / 10_000, Batches / 100_000, 0];
Console.WriteLine(string.Join(" ", longer.Select(count => waits[^(count + 1)] * 1000.0 / Stopwatch.Frequency)));

sealed record Entry(long Amount, Entry Earlier);

sealed class Account(long amount)
{
    public readonly byte[] Note = new byte[16 + amount % 64];
    public readonly Entry Latest = new(amount, new(amount - 1, null));
}
