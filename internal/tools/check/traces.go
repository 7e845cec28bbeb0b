package check

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// maxKeptFrames bounds the stacks that are kept in case they are needed.
const maxKeptFrames = 24

// traces holds each stack once.
type traces struct {
	sources sourcemap.Map

	mu     sync.Mutex
	ids    map[string]shadow.TraceID
	stacks []trace
}

// A trace is described when it is kept only if its code may be unloaded.
type trace struct {
	frames    []vm.Frame
	described []Frame
}

func (s *traces) keep(stack iter.Seq[vm.Frame]) shadow.TraceID {
	frames := make([]vm.Frame, 0, maxKeptFrames)
	key := make([]byte, 0, 8*maxKeptFrames)
	for f := range stack {
		key = binary.LittleEndian.AppendUint64(key, uint64(f.Method.ID())<<32|uint64(uint32(f.Offset)))
		frames = append(frames, f)
		if len(frames) == maxKeptFrames {
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, isKnown := s.ids[string(key)]
	if isKnown {
		return id
	}
	if s.ids == nil {
		s.ids = map[string]shadow.TraceID{}
		s.stacks = make([]trace, 1)
	}
	kept := trace{frames: slices.Clone(frames)}
	if slices.ContainsFunc(frames, func(f vm.Frame) bool { return f.Method.Context().IsCollectible() }) {
		kept.described = s.describe(kept.frames)
	}
	id = shadow.TraceID(len(s.stacks))
	s.stacks = append(s.stacks, kept)
	s.ids[string(key)] = id
	return id
}

// at gives an empty trace for an unknown ID, which may come from the shadow of an object that has gone.
func (s *traces) at(id shadow.TraceID) trace {
	s.mu.Lock()
	defer s.mu.Unlock()
	if int(id) >= len(s.stacks) {
		return trace{}
	}
	return s.stacks[id]
}

func (s *traces) describe(frames []vm.Frame) []Frame {
	described := make([]Frame, len(frames))
	for i, f := range frames {
		described[i].Method = lookup.Title(f.Method)
		if !f.Method.IsDynamic() {
			place := s.sources.At(f.Method.Assembly().Module(), f.Method.Token(), f.Offset)
			described[i].File, described[i].Line = place.File, place.Line
			described[i].Text, _ = s.sources.Text(place.File, place.Line)
		}
	}
	return described
}

// stackOf returns a trace as a report shows it.
func (c *Checker) stackOf(t trace) Stack {
	stack := slices.Clone(t.described)
	if stack == nil {
		stack = c.traces.describe(t.frames)
	}
	for i, f := range t.frames {
		stack[i].IsUsers = c.IsUserCode(f.Method)
	}
	return stack
}

// An event is something that happened to some memory.
type event struct {
	what  string
	where shadow.TraceID
}

// notesOf leaves out the events whose places are not known.
func (c *Checker) notesOf(events []event) []Note {
	notes := []Note{}
	for _, e := range events {
		if t := c.traces.at(e.where); len(t.frames) > 0 {
			notes = append(notes, Note{What: e.what, Stack: c.stackOf(t)})
		}
	}
	return notes
}
