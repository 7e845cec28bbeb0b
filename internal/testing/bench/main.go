// Bench runs C# programs on vitro and on .NET in turn, and prints a table of their time and peak memory.
//
//	go run ./internal/testing/bench [-runs N] [-command WORDS] VITRO FILE.cs...
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// A cost is what one run took, or the ratio of two.
type cost struct{ seconds, megabytes float64 }

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "how many pairs of runs to take the median of")
	command := flag.String("command", "run", "vitro's command, with its flags")
	flag.Parse()
	if flag.NArg() < 2 || *runs < 1 {
		log.Fatal("usage: bench [-runs N] [-command WORDS] VITRO FILE.cs...")
	}
	if err := table(append([]string{flag.Arg(0)}, strings.Fields(*command)...), flag.Args()[1:], *runs); err != nil {
		log.Fatal(err)
	}
}

func table(vitro, sources []string, runs int) error {
	found, err := sdk.DefaultRoots().FindSDK()
	if err != nil {
		return err
	}
	cache, err := sdk.CacheDir()
	if err != nil {
		return err
	}
	fmt.Println("| Program | .NET, s | Time | .NET, MB | Memory |\n| --- | ---: | ---: | ---: | ---: |")
	var logarithms cost
	for _, source := range sources {
		p, err := load(csc.Compiler{SDK: found, CacheDir: cache}, source)
		if err != nil {
			return err
		}
		theirs, ratio, err := p.compare(vitro, found.Dotnet(), runs)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.2f | %.2f | %.0f | %.2f |\n", p.name, theirs.seconds, ratio.seconds, theirs.megabytes, ratio.megabytes)
		logarithms = cost{logarithms.seconds + math.Log(ratio.seconds), logarithms.megabytes + math.Log(ratio.megabytes)}
	}
	count := float64(len(sources))
	fmt.Printf("| **geometric mean** | | **%.2f** | | **%.2f** |\n", math.Exp(logarithms.seconds/count), math.Exp(logarithms.megabytes/count))
	return nil
}

type program struct {
	name string
	// args starts with the assembly.
	args   []string
	output []byte
}

func load(compiler csc.Compiler, source string) (p program, err error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return p, err
	}
	stem := strings.TrimSuffix(source, ".cs")
	p.name = filepath.Base(stem)
	assembly, err := compiler.Compile(context.Background(), csc.Unit{Name: p.name, Source: csc.Source{Path: source, Text: text},
		Properties: map[string]string{"System.Globalization.Invariant": "true"}})
	if err != nil {
		return p, err
	}
	p.args = []string{assembly}
	if header := regexp.MustCompile(`(?m)^// args:(.*)$`).FindSubmatch(text); header != nil {
		p.args = append(p.args, strings.Fields(string(header[1]))...)
	}
	p.output, err = os.ReadFile(stem + ".out")
	return p, err
}

func (p program) compare(vitro []string, dotnet string, runs int) (theirs, ratio cost, err error) {
	var all, ratios []cost
	for range runs {
		ours, err := p.run(vitro...)
		if err == nil {
			theirs, err = p.run(dotnet)
		}
		if err != nil {
			return theirs, ratio, err
		}
		all = append(all, theirs)
		ratios = append(ratios, cost{ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes})
	}
	return median(all), median(ratios), nil
}

func (p program) run(runtime ...string) (cost, error) {
	cmd := exec.Command(runtime[0], slices.Concat(runtime[1:], p.args)...)
	began := time.Now()
	output, err := cmd.Output()
	switch {
	case err != nil:
		return cost{}, fmt.Errorf("%v: %w", cmd, err)
	case !bytes.Equal(output, p.output):
		return cost{}, fmt.Errorf("%v: the output is not that of %s.out", cmd, p.name)
	}
	return cost{time.Since(began).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}

func median(all []cost) cost {
	var seconds, megabytes []float64
	for _, c := range all {
		seconds = append(seconds, c.seconds)
		megabytes = append(megabytes, c.megabytes)
	}
	slices.Sort(seconds)
	slices.Sort(megabytes)
	return cost{seconds[len(all)/2], megabytes[len(all)/2]}
}
