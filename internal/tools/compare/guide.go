package compare

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The process of a trial reads it from one file, and writes to another what it compiles. Each note is written at once,
// since the next thing may be a crash.
const (
	trialFile   = "trial.json"
	journalFile = "journal.json"
)

// A note is a line of the journal. Its fields are those of [Result].
type note struct {
	Optimized *Unit   `json:",omitempty"`
	Passes    int     `json:",omitempty"`
	Change    *Change `json:",omitempty"`
	HasEnded  bool    `json:",omitempty"`
	Failure   string  `json:",omitempty"`
}

func readJournal(path string, result *Result) error {
	journal, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	isListed := map[Unit]bool{}
	// The last line may have been cut short.
	for line := range bytes.Lines(journal[:bytes.LastIndexByte(journal, '\n')+1]) {
		var n note
		if err := json.Unmarshal(line, &n); err != nil {
			return err
		}
		result.Passes = max(result.Passes, n.Passes)
		switch {
		case n.Optimized != nil && !isListed[*n.Optimized]:
			result.Optimized = append(result.Optimized, *n.Optimized)
			isListed[*n.Optimized] = true
		case n.Change != nil && !result.Change.isTelling():
			result.Change = n.Change
		case n.Failure != "":
			result.Ending, result.Failure = Failed, n.Failure
		case n.HasEnded:
			result.Ending = Exited
		}
	}
	return nil
}

// isTelling picks among the compilations of units that share a name, as emitted methods may.
func (c *Change) isTelling() bool {
	return c != nil && c.After != nil && !inspect.IsSame(c.Before, c.After)
}

// A Guide is the [engine.Guide] that carries out a trial, in that trial's process.
type Guide struct {
	Trial
	isChosen  map[Unit]bool
	inspector inspect.Inspector

	mu      sync.Mutex
	journal *json.Encoder
	err     error
}

// Follow reads the trial that [Processes] has left in a folder.
func Follow(dir string) (*Guide, error) {
	g := &Guide{isChosen: map[Unit]bool{}}
	plan, err := os.ReadFile(filepath.Join(dir, trialFile))
	if err != nil {
		return nil, err
	}
	journal, err := os.OpenFile(filepath.Join(dir, journalFile), os.O_WRONLY|os.O_APPEND, 0)
	if err := errors.Join(err, json.Unmarshal(plan, &g.Trial)); err != nil {
		return nil, err
	}
	for _, unit := range g.Only {
		g.isChosen[unit] = true
	}
	g.journal = json.NewEncoder(journal)
	return g, nil
}

func (g *Guide) write(n note) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err == nil {
		g.err = g.journal.Encode(n)
	}
}

// End notes that the runtime has ended, with vitro's own failure or nil. It returns any error in writing the journal.
func (g *Guide) End(failure error) error {
	n := note{HasEnded: true}
	if failure != nil {
		n.Failure = failure.Error()
	}
	g.write(n)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

func unitOf(target ir.Entity, loop int) Unit {
	m, isMethod := target.(*types.Method)
	if !isMethod {
		m = target.(calltarget.Thunk).Method
	}
	// A name must survive JSON as it is.
	spell := func(name string) string { return string([]rune(name)) }
	return Unit{Assembly: spell(m.Assembly().Name().Name), Method: spell(lookup.Name(target)), Loop: loop}
}

// Plan implements [engine.Guide].
func (g *Guide) Plan(target ir.Entity, loop int) engine.Plan {
	unit := unitOf(target, loop)
	if g.IsSelective && !g.isChosen[unit] {
		return engine.Plan{StaysQuick: true}
	}
	g.write(note{Optimized: &unit})
	if unit != g.Cut {
		return engine.Plan{Admits: func(pass string, _ *ir.Func) bool { return pass != g.Without }}
	}
	p := &pipeline{Guide: g, ordinals: map[string]int{}}
	return engine.Plan{Admits: p.admits, After: p.after}
}

// A pipeline is one compilation of the unit that is cut short.
type pipeline struct {
	*Guide
	count    int
	ordinals map[string]int
	// last is the last pass to be admitted, while it runs.
	last *Change
}

func (p *pipeline) admits(pass string, f *ir.Func) bool {
	if p.count == p.Passes {
		return false
	}
	p.count++
	p.ordinals[pass]++
	if p.count == p.Passes {
		p.last = &Change{Pass: pass, Ordinal: p.ordinals[pass], Before: p.list(f)}
	}
	p.write(note{Passes: p.count, Change: p.last})
	return true
}

func (p *pipeline) after(_ string, f *ir.Func) {
	if p.last != nil {
		p.last.After = p.list(f)
		p.write(note{Change: p.last})
		p.last = nil
	}
}

func (p *pipeline) list(f *ir.Func) listing.Listing { return p.inspector.Quoted(p.inspector.IR(f)) }
