package explore

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/typesys/types"
)

// allocations are those of a run.
type allocations struct {
	Seconds float64 `json:"seconds"`
	// Lines is by falling cost.
	Lines []*allocatingLine `json:"lines"`
	// Own has what was allocated below the program's own methods, and Rest what was not, which is mostly start-up.
	Own  *node `json:"own"`
	Rest *node `json:"rest"`
}

// An allocatingLine is charged with what the program's code allocated there, by itself or through a library.
type allocatingLine struct {
	frame
	cost
	File string `json:"file"`
	// Types has the type of its costliest allocation first.
	Types []string `json:"types"`
}

// allocationsOf reads what "vitro profile" wrote of a build.
func (s *Server) allocationsOf(b build, written []byte) (_ *allocations, err error) {
	defer types.Catch(&err)
	p, err := pprof.ParseData(written)
	if err != nil {
		return nil, err
	}
	trails, err := trailsOf(p, "alloc_objects", "alloc_space")
	if err != nil {
		return nil, err
	}
	h, err := s.open(b, engine.Config{})
	if err != nil {
		return nil, err
	}
	defer discard(h)
	methods := indexMethods(h.Main)
	var own, rest []trail
	for _, t := range trails {
		for i := range t.frames {
			f := &t.frames[i]
			f.Method = methods.choiceOf(f.Name)
			// The page cannot show the lines of a library, or those that a source generator wrote.
			if f.Method == nil || b.source != "" && filepath.Base(f.file) != filepath.Base(b.source) {
				f.Line = 0
			}
		}
		t.frames = append(t.frames, frame{Name: "new " + t.class, IsType: true})
		if slices.ContainsFunc(t.frames, frame.isOwn) {
			own = append(own, t)
		} else {
			rest = append(rest, t)
		}
	}
	seconds := time.Duration(p.DurationNanos).Seconds()
	return &allocations{seconds, linesOf(own), flameOf("your code", own), flameOf("start-up and the runtime", rest)}, nil
}

func (f frame) isOwn() bool { return f.Method != nil }

// innermost returns the last of a trail's frames that has a line or, where there are no symbols, the last of the program's own.
func (t trail) innermost() (found frame) {
	for _, f := range t.frames {
		if f.Line > 0 || f.isOwn() && found.Line == 0 {
			found = f
		}
	}
	return found
}

func linesOf(trails []trail) (lines []*allocatingLine) {
	byFrame := map[frame]*allocatingLine{}
	for _, t := range trails {
		f := t.innermost()
		line := byFrame[f]
		if line == nil {
			line = &allocatingLine{frame: f, File: filepath.Base(f.file)}
			byFrame[f] = line
			lines = append(lines, line)
		}
		line.add(t.cost)
		if !slices.Contains(line.Types, t.class) {
			line.Types = append(line.Types, t.class)
		}
	}
	slices.SortFunc(lines, func(a, b *allocatingLine) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	return lines
}
