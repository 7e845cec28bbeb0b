package main

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/testing/randprog"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

var (
	generated = flag.Int("generated", 300, "how many programs TestGenerated writes")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
)

// TestGenerated holds every tier, and the optimizer without each of its passes, to what quick code does.
func TestGenerated(t *testing.T) {
	const batch = 2500
	t.Parallel()
	for done := 0; done < *generated; done += batch {
		first := randprog.Seed(*firstSeed + done)
		count := min(batch, *generated-done)
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			t.Parallel()
			assembly := sdktest.Program(t, "Generated", randprog.Source(first, count))
			run := func(args ...string) []string {
				cmd := exec.CommandContext(t.Context(), "vitro", append([]string{"run"}, args...)...)
				output, err := cmd.CombinedOutput()
				if lines := strings.Fields(string(output)); err == nil && len(lines) == count {
					return lines
				}
				t.Fatalf("%v: %v\n%.3000s", cmd, err, output)
				return nil
			}
			modes := [][]string{{"--verify-ir", assembly, "warm"}, {"--verify-ir", "--tier=optimized", assembly}, {"--tier=interpreter", assembly, "warm"}}
			for _, pass := range opt.Optional() {
				modes = append(modes, []string{"--tier=optimized", "--disable=" + pass, assembly})
			}
			if detectsRaces() {
				modes = modes[:1]
			}
			want := run("--tier=quick", assembly)
			for _, mode := range modes {
				for i, got := range run(mode...) {
					if got != want[i] {
						t.Fatalf("%v gives another result than quick code for\n%s", mode, randprog.Method(first+randprog.Seed(i)))
					}
				}
			}
		})
	}
}
