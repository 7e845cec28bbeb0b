package main

import (
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/testing/randprog"
	"github.com/vitro/vitro/internal/testing/recorded"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

var (
	generated = flag.Int("generated", 300, "how many programs TestGenerated writes")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
)

// TestGenerated holds every tier, and the optimizer without each of its passes, to what .NET does with random programs.
func TestGenerated(t *testing.T) {
	const batch = 2500
	t.Parallel()
	for done := 0; done < *generated; done += batch {
		first := randprog.Seed(*firstSeed + done)
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			checkGenerated(t, first, min(batch, *generated-done))
		})
	}
}

// A generatedBatch is some programs in one assembly, with the result that .NET gives for each.
type generatedBatch struct {
	t        *testing.T
	first    randprog.Seed
	assembly string
	want     []string
}

func checkGenerated(t *testing.T, first randprog.Seed, count int) {
	b := generatedBatch{t: t, first: first}
	b.assembly = sdktest.Compile(t, recorded.FromText("Generated", randprog.Source(first, count)).Unit())
	b.want, _ = b.run(count, sdktest.SDK(t).Dotnet(), b.assembly)
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}

	// With "warm" the programs first run until they are hot.
	b.check(all, "vitro", "--tier=quick", b.assembly)
	b.check(all, "vitro", "--verify-ir", b.assembly, "warm")
	survey := b.check(all, surveyingName, "--verify-ir", "--tier=optimized", b.assembly)
	if testing.Short() {
		return
	}
	b.check(all, "vitro", "--tier=interpreter", b.assembly, "warm")

	// A program that a pass has left alone is the same code without it, and has run already.
	changedBy := map[string][]int{}
	for line := range strings.Lines(survey) {
		var pass string
		var seed randprog.Seed
		_, err := fmt.Sscan(line, &pass, &seed)
		must(t, err)
		changedBy[pass] = append(changedBy[pass], int(seed-first))
	}
	for _, pass := range opt.Optional() {
		args := []string{"--tier=optimized", "--disable=" + pass, b.assembly}
		for _, index := range changedBy[pass] {
			args = append(args, strconv.Itoa(index))
		}
		t.Logf("%s changes %d programs", pass, len(changedBy[pass]))
		if len(changedBy[pass]) > 0 {
			b.check(changedBy[pass], "vitro", args...)
		}
	}
}

// check runs a command that prints the results of some programs, and returns its standard error.
func (b generatedBatch) check(indices []int, runtime string, args ...string) string {
	results, stderr := b.run(len(indices), runtime, args...)
	for i, index := range indices {
		if results[i] != b.want[index] {
			method := randprog.Method(b.first + randprog.Seed(index))
			b.t.Fatalf("vitro %.200s gives another result than .NET for\n%s", strings.Join(args, " "), method)
		}
	}
	return stderr
}

func (b generatedBatch) run(count int, runtime string, args ...string) (results []string, stderr string) {
	var messages strings.Builder
	cmd := exec.CommandContext(b.t.Context(), runtime, args...)
	cmd.Env = append(cmd.Environ(), "GOGC=1000") // Go's collector would take a fifth of the time.
	cmd.Stderr = &messages
	output, err := cmd.Output()
	results = strings.Fields(string(output))
	if err != nil || len(results) != count {
		b.t.Fatalf("%.300v: %v, with %d results of %d\n%.3000s", cmd, err, len(results), count, &messages)
	}
	return results, messages.String()
}
