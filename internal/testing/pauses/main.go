// Pauses runs benchmarks/pauses/accounts.cs on vitro and on .NET, and the same work in Go. It prints a table of how long the
// program had to wait, and draws it.
//
//	go run ./internal/testing/pauses VITRO accounts.cs PLOT.svg
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/recorded"
)

// shares names the figures of a spread.
var shares = [...]string{"90%", "99%", "99.9%", "99.99%", "99.999%", "longest"}

// A spread has, for each share of the batches, the milliseconds that they stayed within.
type spread [len(shares)]float64

// A contestant is a runtime with its measurements.
type contestant struct {
	name    string
	command []string
	runs    []spread
}

// inGo is the argument on which the program does the work itself.
const inGo = "-go"

func main() {
	log.SetFlags(0)
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{inGo}):
		fmt.Println(strings.Trim(fmt.Sprint(replaceAccounts()), "[]"))
	case len(args) == 3:
		if err := compare(context.Background(), args[0], args[1], args[2]); err != nil {
			log.Fatal(err)
		}
	default:
		log.Fatal("usage: pauses VITRO accounts.cs PLOT.svg")
	}
}

func compare(ctx context.Context, vitro, source, plot string) error {
	const runs = 3
	all, err := contestants(ctx, vitro, source)
	if err != nil {
		return err
	}
	for range runs {
		for _, c := range all {
			if err := c.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	fmt.Printf("| Wait, ms | %s |\n| --- |%s\n", strings.Join(shares[:], " | "), strings.Repeat(" ---: |", len(shares)))
	for _, c := range all {
		fmt.Printf("| %s |", c.name)
		for _, wait := range c.median() {
			fmt.Printf(" %s |", threeDigits(wait))
		}
		fmt.Println()
	}
	return os.WriteFile(plot, draw(all), 0o644)
}

func contestants(ctx context.Context, vitro, source string) ([]*contestant, error) {
	p, err := recorded.Load(source)
	if err != nil {
		return nil, err
	}
	compiler, err := csc.DefaultCompiler()
	if err != nil {
		return nil, err
	}
	assembly, err := compiler.Compile(ctx, p.Unit())
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	return []*contestant{
		{name: "vitro", command: []string{vitro, "run", assembly}},
		{name: ".NET", command: []string{compiler.SDK.Dotnet(), assembly}},
		{name: "Go", command: []string{self, inGo}},
	}, err
}

func (c *contestant) run(ctx context.Context) error {
	output, err := exec.CommandContext(ctx, c.command[0], c.command[1:]...).Output()
	if err != nil {
		return err
	}
	var s spread
	fields := strings.Fields(string(output))
	if len(fields) != len(s) {
		return fmt.Errorf("it printed %q, and not %d numbers", output, len(s))
	}
	for i, field := range fields {
		s[i], err = strconv.ParseFloat(field, 64)
		if err != nil {
			return err
		}
	}
	c.runs = append(c.runs, s)
	return nil
}

func (c *contestant) median() (median spread) {
	for i := range median {
		var waits []float64
		for _, run := range c.runs {
			waits = append(waits, run[i])
		}
		slices.Sort(waits)
		median[i] = waits[len(waits)/2]
	}
	return median
}

// threeDigits uses no exponent.
func threeDigits(value float64) string {
	decimals := max(2-int(math.Floor(math.Log10(value))), 0)
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
