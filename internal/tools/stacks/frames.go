package stacks

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Stack is some calls, innermost first.
type Stack struct {
	Frames []Frame `json:"frames"`
	// Omitted counts the frames that are left out of a deep one, after the first keptInner.
	Omitted int `json:"omitted,omitempty"`
}

const keptInner, keptOuter = 200, 50

// A Frame is a call.
type Frame struct {
	Method string `json:"method"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	LockPlace
	// IsFramework says that the method is of .NET's own libraries.
	IsFramework bool `json:"isFramework,omitempty"`
	// Repeats is how many more frames just like it follow.
	Repeats int `json:"repeats,omitempty"`
}

// add puts a caller below the frames so far.
func (s *Stack) add(f Frame) {
	if last := len(s.Frames) - 1; last >= 0 {
		previous := s.Frames[last]
		previous.Repeats = 0
		if previous == f {
			s.Frames[last].Repeats++
			return
		}
	}
	if len(s.Frames) == keptInner+keptOuter {
		s.Omitted += 1 + s.Frames[keptInner].Repeats
		s.Frames = slices.Delete(s.Frames, keptInner, keptInner+1)
	}
	s.Frames = append(s.Frames, f)
}

// ownFrame returns the innermost frame of the program's own code.
func (s Stack) ownFrame() (Frame, bool) {
	index := slices.IndexFunc(s.Frames, func(f Frame) bool { return !f.IsFramework })
	if index < 0 {
		return Frame{}, false
	}
	return s.Frames[index], true
}

type frameKey struct {
	method *types.Method
	offset int
}

// frameAt takes a negative offset for a place that is not known.
func (r *reader) frameAt(m *types.Method, offset int) Frame {
	key := frameKey{m, offset}
	if known, ok := r.frames[key]; ok {
		return known
	}
	f := Frame{Method: titleOf(m), IsFramework: lookup.IsOfDotNet(m.Assembly())}
	if offset >= 0 && !m.IsDynamic() {
		module := m.Assembly().Module()
		if !r.hasSymbols[module] {
			r.hasSymbols[module] = true
			if bundled := r.host.Assemblies.BundledSymbols(module); bundled != nil {
				r.sources.SetPDB(module, bundled)
			}
		}
		place := r.sources.At(module, m.Token(), offset)
		f.File, f.Line = place.File, place.Line
		if f.Line > 0 {
			f.LockPlace = r.lockPlaceAt(m, offset)
		}
	}
	r.frames[key] = f
	return f
}

// titleOf gives the MoveNext of a state machine, such as "<Fetch>d__3", the name of the method that it was made from.
func titleOf(m *types.Method) string {
	if m.IsDynamic() || m.Name() != "MoveNext" || m.Owner().Enclosing() == nil {
		return lookup.Title(m)
	}
	machine := m.Owner().Name()
	end := strings.LastIndex(machine, ">d")
	if end < 0 || machine[0] != '<' {
		return lookup.Title(m)
	}
	name := machine[1:end]
	// A local function is "<Outer>g__Name|0_1".
	if _, local, isLocal := strings.Cut(name, ">g__"); isLocal {
		name, _, _ = strings.Cut(local, "|")
	}
	return lookup.Spell(m.Owner().Enclosing()) + "::" + name
}
