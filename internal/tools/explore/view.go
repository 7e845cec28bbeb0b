package explore

import (
	"context"
	"slices"

	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/ilasm"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
)

// options are the page's switches.
type options struct {
	Build    string   `json:"build"`
	IsQuick  bool     `json:"isQuick"`
	Disabled []string `json:"disabled"`
}

type viewRequest struct {
	options
	Method choice `json:"method"`
	// Other, if it has a name, is a method to compare with.
	Other    choice `json:"other"`
	Stack    bool   `json:"stack"`
	Explains bool   `json:"explain"`
}

type viewResponse struct {
	Title string `json:"title"`
	IL    []line `json:"il"`
	// Steps has those that changed something, with the changes marked.
	Steps     []step `json:"steps"`
	Code      []line `json:"code"`
	Decisions []line `json:"decisions"`
	// Source is that of a method of an assembly, if it can be found.
	Source     string      `json:"source"`
	Comparison *comparison `json:"comparison"`
	// Obstacle says why the method has no code, or why there is no comparison.
	Obstacle string `json:"obstacle"`
}

// A line is one in colour.
type line struct {
	listing.Line
	Spans []listing.Span `json:"spans"`
}

type step struct {
	Name       string  `json:"name"`
	Lines      []line  `json:"lines"`
	Successors [][]int `json:"successors"`
}

// A comparison has the first method's lines as removed, and the second's as added.
type comparison struct {
	IsSameIL   bool   `json:"sameIL"`
	IsSameCode bool   `json:"sameCode"`
	IL         []line `json:"il"`
	IR         []line `json:"ir"`
	Code       []line `json:"code"`
}

// coloured cuts off what no one would scroll through.
func coloured(all listing.Listing) []line {
	const mostLines = 5000
	if len(all) > mostLines {
		all = append(all[:mostLines:mostLines], listing.Line{Text: "; The rest is cut off here. The commands il, ir and asm show it all."})
	}
	lines := make([]line, len(all))
	for i, each := range all {
		each.Text = listing.Escape(each.Text)
		lines[i] = line{each, each.Spans()}
	}
	return lines
}

func (s *Server) open(b build, config engine.Config) (*host.Host, error) {
	program, err := app.Load(b.assembly, s.Framework)
	if err != nil {
		return nil, err
	}
	return host.New(host.Config{App: program, JIT: config})
}

func discard(h *host.Host) {
	h.Runtime.End(vm.Outcome{})
	_ = h.Close() // It only unmaps.
}

// view gives nothing that points into the assembly, which is unmapped when it returns.
func (s *Server) view(_ context.Context, request viewRequest) (r viewResponse, err error) {
	config := engine.Config{Tier: engine.Optimized}
	if request.IsQuick {
		config.Tier = engine.Quick
	}
	config.Disabled, err = opt.ParsePasses(request.Disabled)
	if err != nil {
		return r, err
	}
	b, err := s.buildNamed(request.Build)
	if err != nil {
		return r, err
	}
	h, err := s.open(b, config)
	if err != nil {
		return r, err
	}
	defer discard(h)
	m, err := find(h.Main, request.Method.Name)
	if err != nil {
		return r, err
	}
	var in inspect.Inspector
	module := m.Assembly().Module()
	r.IL = coloured(ilasm.Method(module, m.Token(), ilasm.Options{Sources: &in.Sources, Stack: request.Stack, Explain: request.Explains}))
	if file := in.Sources.At(module, m.Token(), 0).File; !s.isSource() && file != "" {
		r.Source, _ = sourcemap.Read(file) // The views work without it.
	}
	m, err = instantiate(m, request.Method.Args)
	if err != nil {
		r.Obstacle = err.Error()
		return r, nil
	}
	steps, compiled := in.Steps(h.Engine, m, func(string) bool { return true })
	r.Title = inspect.Title(compiled)
	r.Steps = changing(steps)
	r.Code = coloured(in.Assembly(compiled))
	r.Decisions = coloured(in.Decisions(compiled.Decisions))
	if request.Other.Name == "" {
		return r, nil
	}
	other, err := find(h.Main, request.Other.Name)
	if err == nil {
		other, err = instantiate(other, request.Other.Args)
	}
	if err != nil {
		r.Obstacle = "Beside: " + err.Error()
		return r, nil
	}
	otherSteps, otherCompiled := in.Steps(h.Engine, other, func(string) bool { return true })
	c := in.Compare(compiled, otherCompiled)
	// The first line of IR is the method's name.
	ir := inspect.Changes(steps[len(steps)-1].Lines[1:], otherSteps[len(otherSteps)-1].Lines[1:])
	r.Comparison = &comparison{c.IsSameIL, c.IsSameCode, coloured(c.IL), coloured(ir), coloured(c.Code)}
	return r, nil
}

func changing(steps []inspect.Step) (kept []step) {
	steps = slices.CompactFunc(slices.Clone(steps), func(a, b inspect.Step) bool { return inspect.IsSame(a.Lines, b.Lines) })
	for i, each := range steps {
		kept = append(kept, step{each.Name, coloured(inspect.Changes(steps[max(i-1, 0)].Lines, each.Lines)), each.Successors})
	}
	return kept
}
