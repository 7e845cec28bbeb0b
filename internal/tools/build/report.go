package build

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/host/bundle"
)

// reportContent names the files that the program takes along, and those that it does not.
func (c Config) reportContent(g *gatherer, chosen *chooser) {
	names := slices.Sorted(maps.Keys(chosen.files))
	if len(names) > 0 {
		c.logf("Bundling %s", strings.Join(summarize(names), ", "))
	}
	for _, why := range slices.Sorted(maps.Keys(chosen.leftOut)) {
		out := slices.DeleteFunc(chosen.leftOut[why], g.has)
		const mostNeighbours = 20
		if why == merelyBeside && len(out) > mostNeighbours {
			out = append(out[:mostNeighbours], fmt.Sprintf("and %d more", len(out)-mostNeighbours))
		}
		if len(out) > 0 {
			c.logf("Left out, %s: %s", why, strings.Join(out, ", "))
		}
	}
	if len(g.Omitted) > 0 {
		c.logf("Left out, since nothing refers to them (--include adds one): %d assemblies", len(g.Omitted))
	}
}

// summarize names a folder and the count of its files in their place.
func summarize(names []string) (lines []string) {
	counts := map[string]int{}
	for _, name := range names {
		counts[topOf(name)]++
	}
	const mostNamed = 3
	for _, name := range names {
		if top := topOf(name); counts[top] > mostNamed {
			name = fmt.Sprintf("%s/ (%d files)", top, counts[top])
		}
		lines = append(lines, name)
	}
	return slices.Compact(lines)
}

func (c Config) reportSizes(b *bundle.Bundle, runtime, payload int) {
	const mostListed = 5
	row := func(size int, what string) { c.logf("%8.1f MB  %s", float64(size)/1e6, what) }
	if runtime > 0 {
		row(runtime, "the runtime")
	}
	largestFirst := func(x, y string) int { return cmp.Or(len(b.Files[y])-len(b.Files[x]), cmp.Compare(x, y)) }
	files := slices.SortedFunc(maps.Keys(b.Files), largestFirst)
	rest := payload - b.CodeSize()
	for _, file := range files[:min(len(files), mostListed)] {
		row(len(b.Files[file]), filepath.Base(file))
		rest -= len(b.Files[file])
	}
	if len(files) > mostListed {
		row(rest, fmt.Sprintf("%d smaller files", len(files)-mostListed))
	}
	row(b.CodeSize(), "compiled code")
	row(runtime+payload, "in all")
}
