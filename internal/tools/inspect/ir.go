package inspect

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Step is the IR after the importer, or after one run of a pass.
type Step struct {
	Name  string          `json:"name"`
	Lines listing.Listing `json:"lines"`
	// Successors gives the numbers of those of each block.
	Successors [][]int `json:"successors"`
}

// Steps compiles a method, and lists its IR after the steps that a function picks.
func (in *Inspector) Steps(e *engine.Engine, m *types.Method, isWanted func(step string) bool) ([]Step, *engine.Compilation) {
	var steps []Step
	compiled := e.Inspect(m, func(name string, f *ir.Func) {
		if isWanted(name) {
			steps = append(steps, in.step(name, f))
		}
	})
	return steps, compiled
}

// MachineSteps is Steps for the machine IR.
func (in *Inspector) MachineSteps(e *engine.Engine, m *types.Method, isWanted func(step string) bool) ([]Step, *engine.Compilation) {
	var steps []Step
	compiled := e.InspectMachine(m, func(name string, f *mir.Func) {
		if isWanted(name) {
			steps = append(steps, Step{Name: name, Lines: in.placed(f.Text())})
		}
	})
	return steps, compiled
}

// IR lists a function.
func (in *Inspector) IR(f *ir.Func) listing.Listing { return in.placed(f.Text()) }

func (in *Inspector) placed(text string, places map[int]ir.Pos) (lines listing.Listing) {
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, in.line(line, places[i]))
	}
	return lines
}

func (in *Inspector) step(name string, f *ir.Func) Step {
	s := Step{Name: name, Lines: in.IR(f)}
	for _, b := range f.Blocks {
		successors := []int{}
		for _, next := range b.Succs {
			successors = append(successors, slices.Index(f.Blocks, next))
		}
		s.Successors = append(s.Successors, successors)
	}
	return s
}

// Quoted returns lines with the source above each run that comes from another line of it.
func (in *Inspector) Quoted(lines listing.Listing) (quoted listing.Listing) {
	last := 0
	for _, line := range lines {
		if line.Line != 0 && line.Line != last {
			last = line.Line
			quoted.Quote(&in.Sources, ";", sourcemap.Place{File: line.File, Line: line.Line})
		}
		quoted = append(quoted, line)
	}
	return quoted
}
