// Awaits that finish at once, awaits that yield, a channel and an asynchronous stream.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Channels;
using System.Threading.Tasks;

long sum = await Fibonacci(31);
sum += (await Task.WhenAll(Enumerable.Range(0, 200).Select(Yielding))).Sum();
var channel = Channel.CreateBounded<int>(256);
Task producer = Task.Run(async () =>
{
    for (int i = 0; i < 1_000_000; i++) await channel.Writer.WriteAsync(i);
    channel.Writer.Complete();
});
await foreach (int item in channel.Reader.ReadAllAsync()) sum += await Twice(item);
await producer;
Console.WriteLine(sum);

static async Task<long> Fibonacci(int n) => n < 2 ? n : await Fibonacci(n - 1) + await Fibonacci(n - 2);
static async ValueTask<int> Twice(int n) => await new ValueTask<int>(n) * 2;

static async Task<long> Yielding(int seed)
{
    long total = seed;
    for (int i = 0; i < 5000; i++) { await Task.Yield(); total += i; }
    return total;
}
