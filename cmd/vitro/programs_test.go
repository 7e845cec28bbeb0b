package main

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/testing/recorded"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// A mode is one way to run a program.
type mode struct {
	tier string
	// verifies checks the IR after every pass. The checked code is cached unless isUncached is set, so the class library
	// is compiled once at each tier, and not once for each program.
	verifies, isUncached bool
	// stresses collects again and again. It also sends every allocation through Go, so generated code that allocates
	// is tested by the modes without it.
	stresses bool
	// cycles keeps a concurrent cycle under way.
	cycles bool
	// usesOwnLibc loads no native code.
	usesOwnLibc bool
}

// modesOf returns the modes that a program runs in. Under -short that is only the one that users get.
func modesOf(p *recorded.Program) []mode {
	modes := []mode{{tier: "auto"}}
	if testing.Short() {
		return modes
	}
	stresses := p.Header("unstressed") == ""
	modes = append(modes,
		mode{tier: "auto", verifies: true, stresses: stresses, cycles: stresses},
		mode{tier: "quick", verifies: true, stresses: stresses},
		mode{tier: "optimized", verifies: true})
	if stresses {
		modes = append(modes, mode{tier: "optimized", verifies: true, stresses: true})
	}
	if p.Header("needs") == "" {
		modes = append(modes, mode{tier: "interpreter", stresses: stresses})
	}
	if p.Header("concurrent") != "" {
		modes = append(modes, mode{tier: "quick", cycles: true}, mode{tier: "optimized", verifies: true, cycles: true})
	}
	if p.Header("libc") != "" {
		modes = append(modes, mode{tier: "auto", usesOwnLibc: true}, mode{tier: "auto", usesOwnLibc: true, stresses: stresses})
	}
	// Cached code of the class library cannot fold the values of static fields. This mode tests code that does.
	if p.Header("broad") != "" {
		modes = append(modes, mode{tier: "optimized", verifies: true, isUncached: true})
	}
	return modes
}

func (m mode) flags() []string {
	flags := []string{"--tier=" + m.tier}
	if m.verifies {
		flags = append(flags, "--verify-ir")
	}
	if m.verifies && !m.isUncached {
		flags = append(flags, "--always-cache")
	}
	switch {
	case m.stresses && m.cycles:
		flags = append(flags, "--gc-stress=concurrent:20000", "--stats")
	case m.stresses:
		flags = append(flags, "--gc-stress=20000", "--stats")
	case m.cycles:
		flags = append(flags, "--gc-stress=concurrent", "--stats")
	}
	return flags
}

// TestPrograms runs each C# program in every mode, and compares what it does with what it does on .NET. Package recorded
// describes the files.
func TestPrograms(t *testing.T) {
	t.Parallel()
	for _, path := range programsIn(t, "programs/*") {
		p := loadProgram(t, path)
		t.Run(filepath.Base(filepath.Dir(path))+"/"+p.Name, func(t *testing.T) {
			t.Parallel()
			assembly := sdktest.Compile(t, p.Unit())
			for _, m := range modesOf(p) {
				checkProgram(t, p, assembly, m)
			}
		})
	}
}

// programsIn returns the C# files in the folders of testdata that match a pattern.
func programsIn(t *testing.T, folders string) []string {
	paths, err := filepath.Glob(filepath.Join("../../testdata", folders, "*.cs"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no programs in %s: %v", folders, err)
	}
	return paths
}

func loadProgram(t *testing.T, path string) *recorded.Program {
	t.Helper()
	p, err := recorded.Load(path)
	must(t, err)
	return p
}

func checkProgram(t *testing.T, p *recorded.Program, assembly string, m mode) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command := slices.Concat([]string{"vitro", "run"}, m.flags(), []string{assembly})
	if m.usesOwnLibc {
		command = append([]string{"env", "VITRO_NATIVE_LIBRARIES=0"}, command...)
	}
	result, err := p.Run(ctx, command...)
	must(t, err)
	if err := p.Check(result); err != nil {
		t.Fatalf("%s: %v", strings.Join(command, " "), err)
	}
	if (m.stresses || m.cycles) && p.Header("uncounted") == "" && !wasStressed(result.Stderr) {
		t.Fatalf("%s: it collected too seldom to count as stress:\n%s", strings.Join(command, " "), result.Stderr)
	}
}

var collectionCounts = regexp.MustCompile(`vitro: collections: (\d+), of which (\d+) full`)

// wasStressed reports whether the output of --stats shows many collections, of the young objects and of all.
func wasStressed(stats string) bool {
	const leastYoung, leastFull = 8, 2
	counts := collectionCounts.FindStringSubmatch(stats)
	if counts == nil {
		return false
	}
	all, _ := strconv.Atoi(counts[1]) // They are digits.
	full, _ := strconv.Atoi(counts[2])
	return all-full >= leastYoung && full >= leastFull
}
