// Plugins compiles rules that are written in C#, and runs each in a runtime of its own, with limits.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/vitro/vitro"
)

const source = `
using System.Runtime.InteropServices;

public record Order(string Customer, decimal[] Prices);

public static class Rules
{
    [DllImport("shop")] static extern bool IsRegular(string customer);

    public static decimal Fair(Order order) => order.Prices.Sum() * (IsRegular(order.Customer) ? 0.9m : 1m);
    public static decimal Greedy(Order order) => new long[100_000_000].Length;
    public static decimal Nosy(Order order) => File.ReadAllText("/etc/passwd").Length;
    public static decimal Stuck(Order order) { while (true) { } }
}`

type order struct {
	Customer string
	Prices   []vitro.Decimal
}

func main() {
	ctx := context.Background()
	assembly, err := vitro.Compile(ctx, source)
	if err != nil {
		log.Fatal(err)
	}
	for _, rule := range []string{"Fair", "Greedy", "Nosy", "Stuck"} {
		if total, err := price(ctx, assembly, rule, order{"Ada", []vitro.Decimal{"12.50", "7.50"}}); err != nil {
			fmt.Println(rule, "failed:", err)
		} else {
			fmt.Println(rule, "asks", total)
		}
	}
}

func price(ctx context.Context, assembly []byte, rule string, o order) (vitro.Decimal, error) {
	rt, err := vitro.New(ctx, vitro.Config{
		MaxMemory: 64 << 20,
		Imports:   map[string]any{"shop.IsRegular": func(customer string) bool { return customer == "Ada" }},
	})
	if err != nil {
		return "", err
	}
	defer rt.Close() //nolint:errcheck // Nothing is left to do about it.
	lib, err := rt.LoadBytes(ctx, assembly)
	if err != nil {
		return "", err
	}
	apply, err := vitro.Func[func(context.Context, order) (vitro.Decimal, error)](lib, "Rules::"+rule)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return apply(ctx, o)
}
