package stacks

import (
	"math"
	"regexp"
	"strings"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The C# compiler gives no line to a lock statement on a System.Threading.Lock, so the PDB points at the statement before. That is just
// where a thread hangs. So the frame notes the statement after it too, and the source between the two tells the line.

// A LockPlace says where such a statement is. The zero value is none.
type LockPlace struct {
	// LastLine is that of the next statement, and Inner counts the lock statements between the two.
	LastLine int `json:"lastLine,omitempty"`
	Inner    int `json:"innerLocks,omitempty"`
	// IsFirst says that its method has no statement before it.
	IsFirst bool `json:"isFirst,omitempty"`
}

// lockPlaceAt looks at the instruction of a frame.
func (r *reader) lockPlaceAt(m *types.Method, offset int) (place LockPlace) {
	if _, isLock := entersScope(m, offset); !isLock {
		return place
	}
	place.IsFirst = true
	for _, next := range r.sources.Points(m.Assembly().Module(), m.Token()) {
		if next.Line == 0 {
			continue
		}
		if next.Offset <= offset {
			place.IsFirst = false
			continue
		}
		place.LastLine = next.Line
		for at, _ := entersScope(m, offset); at < next.Offset; {
			following, isLock := entersScope(m, at)
			if isLock {
				place.Inner++
			}
			at = following
		}
		return place
	}
	return LockPlace{}
}

// entersScope reports whether an instruction calls Lock.EnterScope, and returns the offset of the next.
func entersScope(m *types.Method, offset int) (next int, isLock bool) {
	in, err := il.Decode(m.IL().Code, offset)
	if err != nil {
		return math.MaxInt, false
	}
	if in.Op != il.Callvirt && in.Op != il.Call {
		return in.Next, false
	}
	callee, err := types.Try(func() *types.Method { return m.Assembly().Method(in.Token(), m.Generics()) })
	return in.Next, err == nil && callee.Name() == "EnterScope" && callee.Owner().Is(contract.Lock)
}

// withLockLine returns the frame with the line of its lock statement, if the source is there to tell.
func (f Frame) withLockLine(sources *sourcemap.Map) Frame {
	if f.LastLine == 0 || sources == nil {
		return f
	}
	if _, ok := sources.Text(f.File, f.LastLine); !ok {
		return f
	}
	statement := regexp.MustCompile(`\block\s*\(`)
	first := f.Line
	if f.IsFirst {
		first = 1
	}
	seen := 0
	for line := f.LastLine; line >= first && seen <= f.Inner; line-- {
		text, _ := sources.Text(f.File, line)
		code, _, _ := strings.Cut(text, "//")
		seen += len(statement.FindAllString(code, -1))
		if seen > f.Inner {
			f.Line = line
		}
	}
	f.LockPlace = LockPlace{}
	return f
}
