// Bench runs C# programs on vitro and on .NET in turn, and prints a table of their time and peak memory.
//
//	go run ./internal/testing/bench [-runs N] [-command WORDS] VITRO FILE.cs...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/recorded"
)

// A cost is what one run took, or the ratio of two.
type cost struct{ seconds, megabytes float64 }

// A bench says how programs are measured.
type bench struct {
	compiler csc.Compiler
	// vitro is the command, without the assembly.
	vitro []string
	runs  int
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "how many pairs of runs to take the median of")
	command := flag.String("command", "run", "vitro's command, with its flags")
	flag.Parse()
	if flag.NArg() < 2 || *runs < 1 {
		log.Fatal("usage: bench [-runs N] [-command WORDS] VITRO FILE.cs...")
	}
	b, err := newBench(flag.Arg(0), *command, *runs)
	if err != nil {
		log.Fatal(err)
	}
	if err := b.printTable(context.Background(), flag.Args()[1:]); err != nil {
		log.Fatal(err)
	}
}

func newBench(vitro, command string, runs int) (bench, error) {
	vitro, err := exec.LookPath(vitro)
	if err != nil {
		return bench{}, err
	}
	vitro, err = filepath.Abs(vitro) // Programs run in a folder of their own.
	if err != nil {
		return bench{}, err
	}
	compiler, err := csc.DefaultCompiler()
	return bench{compiler, append([]string{vitro}, strings.Fields(command)...), runs}, err
}

func (b bench) printTable(ctx context.Context, paths []string) error {
	fmt.Println("| Program | .NET, s | Time | .NET, MB | Memory |\n| --- | ---: | ---: | ---: | ---: |")
	var ratios []cost
	for _, path := range paths {
		p, err := recorded.Load(path)
		if err != nil {
			return err
		}
		dotnet, ratio, err := b.compare(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Printf("| %s | %.2f | %.2f | %.0f | %.2f |\n", p.Name, dotnet.seconds, ratio.seconds, dotnet.megabytes, ratio.megabytes)
		ratios = append(ratios, ratio)
	}
	mean := summarize(ratios, geometricMean)
	fmt.Printf("| **geometric mean** | | **%.2f** | | **%.2f** |\n", mean.seconds, mean.megabytes)
	return nil
}

// compare returns the median of what a program costs on .NET, and that of the ratio of vitro's cost to .NET's.
func (b bench) compare(ctx context.Context, p *recorded.Program) (dotnet, ratio cost, err error) {
	assembly, err := b.compiler.Compile(ctx, p.Unit())
	if err != nil {
		return cost{}, cost{}, err
	}
	var costs, ratios []cost
	for range b.runs {
		ours, err := measure(ctx, p, append(slices.Clip(b.vitro), assembly))
		if err != nil {
			return cost{}, cost{}, err
		}
		theirs, err := measure(ctx, p, []string{b.compiler.SDK.Dotnet(), assembly})
		if err != nil {
			return cost{}, cost{}, err
		}
		costs = append(costs, theirs)
		ratios = append(ratios, cost{ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes})
	}
	return summarize(costs, median), summarize(ratios, median), nil
}

func measure(ctx context.Context, p *recorded.Program, command []string) (cost, error) {
	result, err := p.Run(ctx, command...)
	if err != nil {
		return cost{}, err
	}
	if err := p.Check(result); err != nil {
		return cost{}, fmt.Errorf("%s: %w", command[0], err)
	}
	return cost{result.Elapsed.Seconds(), float64(result.PeakMemory) / (1 << 20)}, nil
}

// summarize applies a statistic to the times and to the sizes.
func summarize(all []cost, statistic func([]float64) float64) cost {
	var seconds, megabytes []float64
	for _, c := range all {
		seconds = append(seconds, c.seconds)
		megabytes = append(megabytes, c.megabytes)
	}
	return cost{statistic(seconds), statistic(megabytes)}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func geometricMean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
