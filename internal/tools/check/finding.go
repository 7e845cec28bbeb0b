package check

import (
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A Kind is a class of findings.
type Kind string

// The kinds.
const (
	LiteralWrite      Kind = "literal-write"
	HeaderWrite       Kind = "header-write"
	OutOfBounds       Kind = "out-of-bounds"
	UnpinnedPointer   Kind = "unpinned-pointer"
	HiddenPointer     Kind = "hidden-pointer"
	UseAfterFree      Kind = "use-after-free"
	DoubleFree        Kind = "double-free"
	DanglingStack     Kind = "dangling-stack"
	DanglingFunction  Kind = "dangling-function"
	SignatureMismatch Kind = "signature-mismatch"
	TypeConfusion     Kind = "type-confusion"
	UninitializedRead Kind = "uninitialized-read"
	Leak              Kind = "leak"
)

var cures = map[Kind]string{
	LiteralWrite:      "Every use of this text or data shares the one copy. Change a copy of your own, as string.Create or ToArray gives.",
	HeaderWrite:       "The collector walks the heap by lengths and type pointers. Slice or copy in place of changing them.",
	OutOfBounds:       "Check the length or offset, and whether it counts bytes or elements.",
	UnpinnedPointer:   "Keep the object pinned for as long as the pointer is in use, or use a ref or a span.",
	HiddenPointer:     "Keep the pointer whole, use an index in its place, or call Vitro.Pointers.DeclareReachable before hiding it.",
	UseAfterFree:      "Release it only after its last use, and keep no pointer, span or reference to it beyond that.",
	DoubleFree:        "Give it one owner, which forgets it on release. A copy of a struct is a second owner.",
	DanglingStack:     "Let the caller own the memory, or put it in the heap.",
	DanglingFunction:  "Keep the delegate or the load context alive for as long as the pointer is in use.",
	SignatureMismatch: "Give the function pointer the type of its target.",
	TypeConfusion: "Use a checked cast, and keep references only in fields and elements of a reference type; " +
		"a GCHandle can stand for one.",
	UninitializedRead: "Write it before it is read, or ask for zeroed memory.",
	Leak: "Free it on every path, with finally, using or a SafeHandle. " +
		"If a hidden pointer keeps it, call Vitro.Pointers.DeclareReachable.",
}

// Kinds lists them by name.
func Kinds() []Kind { return slices.Sorted(maps.Keys(cures)) }

// A Finding is one misuse.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// File and Line are those of the nearest frame of the user's that has any.
	File  string `json:"file"`
	Line  int    `json:"line"`
	Stack Stack  `json:"stack"`
	Notes []Note `json:"notes"`
	Cure  string `json:"cure"`
}

// A Note says where something happened to the memory before.
type Note struct {
	What  string `json:"what"`
	Stack Stack  `json:"stack"`
}

// A Stack has its innermost frame first.
type Stack []Frame

// A Frame has a place only if its assembly has symbols.
type Frame struct {
	Method  string `json:"method"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Text    string `json:"text,omitempty"`
	IsUsers bool   `json:"user"`
}

// nearest returns the zero Frame if none of the user's has a line.
func (s Stack) nearest() Frame {
	if index := slices.IndexFunc(s, func(f Frame) bool { return f.IsUsers && f.Line > 0 }); index >= 0 {
		return s[index]
	}
	return Frame{}
}

// A Result is what a run has found.
type Result struct {
	Findings   []Finding `json:"findings"`
	Suppressed int       `json:"suppressed"`
}

// Result returns what has been found so far.
func (c *Checker) Result() Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Result{append([]Finding{}, c.result.Findings...), c.result.Suppressed}
}

// A Debugger stops the program at a finding, before that ends it.
type Debugger interface {
	// IsEvaluating reports whether a thread runs code for the debugger. What that does is not the program's fault.
	IsEvaluating(t *vm.Thread) bool
	StopAtFinding(t *vm.Thread, kind, message, cure string)
}

// maxFrames bounds the stack of a finding.
const maxFrames = 200

// report ends the run, unless the finding is exempt or suppressed. It then returns false, for its caller's verdict.
func (w *thread) report(kind Kind, message string, events []event) bool {
	debugger := w.checker.Debugger
	if w.isExempt(kind) || debugger != nil && debugger.IsEvaluating(w.t) {
		return false
	}
	var here trace
	for f := range w.t.Frames() {
		here.frames = append(here.frames, f)
		if len(here.frames) == maxFrames {
			break
		}
	}
	if w.checker.keep(kind, message, here, events) {
		if debugger != nil {
			debugger.StopAtFinding(w.t, string(kind), message, cures[kind])
		}
		w.t.Exit(vm.Outcome{Status: StatusFound})
	}
	return false
}

// keep reports whether a finding stands. Of those that threads make at once, it keeps the first.
func (c *Checker) keep(kind Kind, message string, where trace, events []event) bool {
	if c.Suppressions.cover(kind, where.frames) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.result.Suppressed++
		return false
	}
	stack := c.stackOf(where)
	notes := c.notesOf(events)
	c.mu.Lock()
	defer c.mu.Unlock()
	if kind == Leak || len(c.result.Findings) == 0 {
		place := stack.nearest()
		c.result.Findings = append(c.result.Findings, Finding{kind, message, place.File, place.Line, stack, notes, cures[kind]})
	}
	return true
}
