package check

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/types"
)

// An exemption lets some of the class library do what would be a finding. It also covers what that code calls, as far as
// the user's code.
type exemption struct {
	kind Kind
	// class and method are the starts of names.
	namespace, class, method string
	reason                   string
}

// alignedOverread is no kind of its own, but the part of OutOfBounds that cannot reach another page. Its exemptions
// cover no callee.
const alignedOverread Kind = "aligned-overread"

var exemptions = []exemption{
	{alignedOverread, "System", "SpanHelpers", "", "a search for a terminator reads whole words and vectors"},
	{alignedOverread, "System", "String", "", "hashing and comparing read the terminator and the padding after it"},
	{alignedOverread, "System", "Marvin", "", "it hashes a string's last character with its terminator"},
	{UninitializedRead, "System.Threading", "Interlocked", "Or",
		"it compares the old word with itself, to learn whether another thread came between"},
	{UninitializedRead, "System.Threading", "Interlocked", "And", "likewise"},
	{OutOfBounds, "System", "Number", "MatchChars",
		"it looks for a terminator after a UTF-8 sign or symbol, which has none: a fault, but one that users cannot mend"},
	{OutOfBounds, "System.Globalization", "Ordinal", "EqualsIgnoreCaseUtf8",
		"another fault: after a tail of three bytes that are not ASCII, it moves on by two and keeps the length"},
	{OutOfBounds, "System.Globalization", "Ordinal", "StartsWithIgnoreCaseUtf8", "likewise"},
	{HeaderWrite, "System", "Object", "MemberwiseClone", "it copies an array from its length on, onto one of the same length"},
}

func (e exemption) covers(kind Kind, m *types.Method) bool {
	if e.kind != kind || m.IsDynamic() {
		return false
	}
	return m.Owner().Namespace() == e.namespace && strings.HasPrefix(m.Owner().Name(), e.class) && strings.HasPrefix(m.Name(), e.method)
}

func (w *thread) isExempt(kind Kind) bool {
	for f := range w.t.Frames() {
		if w.checker.IsUserCode(f.Method) {
			break
		}
		if slices.ContainsFunc(exemptions, func(e exemption) bool { return e.covers(kind, f.Method) }) {
			return true
		}
		if kind == alignedOverread {
			break
		}
	}
	return false
}
