// Edit this file while the service runs. The next request gets the new rules.
using System;
using System.Threading;
using System.Threading.Tasks;

// The service implements this in Go.
public interface IRates
{
    decimal Of(string tier);
}

public static class Rules
{
    const decimal Discount = 0.10m;

    public static async Task<decimal> Quote(IRates rates, string tier, int seats, CancellationToken token)
    {
        // Three faults, of which none harms another request.
        if (tier == "slow") await Task.Delay(TimeSpan.FromMinutes(1), token);
        if (tier == "stuck") while (true) { }
        if (tier == "deep") return Deep(seats);

        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(seats);
        decimal price = rates.Of(tier) * seats;
        return seats >= 10 ? price * (1 - Discount) : price;
    }

    static decimal Deep(int n) => Deep(n + 1) + 1;
}
