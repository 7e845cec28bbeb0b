package main

import (
	"flag"
	"fmt"
	"os/exec"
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

func checkGenerated(t *testing.T, first randprog.Seed, count int) {
	assembly := sdktest.Compile(t, recorded.FromText("Generated", randprog.Source(first, count)).Unit())
	want := generatedResults(t, count, sdktest.SDK(t).Dotnet(), assembly)
	for _, args := range generatedModes(assembly) {
		for i, got := range generatedResults(t, count, "vitro", args...) {
			if got != want[i] {
				method := randprog.Method(first + randprog.Seed(i))
				t.Fatalf("vitro %s gives another result than .NET for\n%s", strings.Join(args, " "), method)
			}
		}
	}
}

// generatedModes returns vitro's arguments for each run. With "warm" the programs first run until they are hot.
func generatedModes(assembly string) [][]string {
	all := [][]string{
		{"--tier=quick", assembly},
		{"--verify-ir", assembly, "warm"},
		{"--verify-ir", "--tier=optimized", assembly},
	}
	if testing.Short() {
		return all
	}
	all = append(all, []string{"--tier=interpreter", assembly, "warm"})
	for _, pass := range opt.Optional() {
		all = append(all, []string{"--tier=optimized", "--disable=" + pass, assembly})
	}
	return all
}

// generatedResults returns a line for each program.
func generatedResults(t *testing.T, count int, runtime string, args ...string) []string {
	cmd := exec.CommandContext(t.Context(), runtime, args...)
	output, err := cmd.CombinedOutput()
	lines := strings.Fields(string(output))
	if err != nil || len(lines) != count {
		t.Fatalf("%v: %v\n%.3000s", cmd, err, output)
	}
	return lines
}
