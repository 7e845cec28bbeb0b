package debug

import (
	"iter"
	"maps"
	"slices"
	"sort"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A stop is a place in a routine at which its code asks whether to stop.
type stop struct {
	offset int
	kind   stopKind
	// awaiter is the local whose result is taken, for atResult.
	awaiter int
}

type stopKind uint8

const (
	// atStatement is where a breakpoint can be, and where most steps end.
	atStatement stopKind = iota
	// afterCall is where a step ends that has left the method which was called.
	afterCall
	// atReturn and atCompletion tell a step that its method is left, or that its async method is about to wake those who await it.
	atReturn
	atCompletion
	// atResult is where an await is over, whether or not it had to wait.
	atResult
)

// stopsOf returns those of a routine, by ascending offset. The method is any instantiation of it.
func (r *routine) stopsOf(m *types.Method) []stop {
	r.findStops.Do(func() {
		found := r.stopsIn(m)
		for _, statement := range r.statements {
			found[statement.Offset] = stop{kind: atStatement}
		}
		for _, offset := range slices.Sorted(maps.Keys(found)) {
			s := found[offset]
			s.offset = offset
			r.stops = append(r.stops, s)
		}
	})
	return r.stops
}

// stopsIn finds the stops that are not statements, by offset. The importer will report IL that is broken.
func (r *routine) stopsIn(m *types.Method) map[int]stop {
	found := map[int]stop{}
	points, _ := r.module.pdb.SequencePoints(r.token)
	isHidden := func(offset int) bool {
		next := sort.Search(len(points), func(i int) bool { return points[i].Offset > offset })
		return next == 0 || points[next-1].Line == 0
	}
	_, _ = types.Try(func() struct{} {
		var last il.Instruction
		for in := range instructionsOf(m) {
			isCall := in.Op == il.Call || in.Op == il.Callvirt || in.Op == il.Calli || in.Op == il.Newobj
			var helper string
			if r.isAsync && in.Op == il.Call && in.Token().Table() != metadata.TableMethodSpec && isHidden(in.Offset) {
				helper = m.Assembly().Module().Name(in.Token())
			}
			switch {
			case in.Op == il.Ret:
				found[in.Offset] = stop{kind: atReturn}
			case helper == "SetResult" || helper == "SetException":
				found[in.Offset] = stop{kind: atCompletion}
			case helper == "GetResult" && last.Op == il.Ldloca:
				found[in.Offset] = stop{kind: atResult, awaiter: int(last.Int())}
			case isCall && last.Op != il.Tail && !isHidden(in.Offset):
				found[in.Next] = stop{kind: afterCall}
			}
			last = in
		}
		return struct{}{}
	})
	return found
}

func instructionsOf(m *types.Method) iter.Seq[il.Instruction] {
	return func(yield func(il.Instruction) bool) {
		code := m.IL().Code
		for offset := 0; offset < len(code); {
			in, err := il.Decode(code, offset)
			if err != nil || !yield(in.Expand()) {
				return
			}
			offset = in.Next
		}
	}
}

// awaitOffset returns where an async method has stored a state, just before it was suspended.
func awaitOffset(m *types.Method, state int32) int {
	var constant int64
	for in := range instructionsOf(m) {
		switch {
		case in.Op == il.LdcI4:
			constant = in.Int()
		case in.Op == il.Stfld && constant == int64(state) && m.Assembly().Module().Name(in.Token()) == stateField:
			return in.Offset
		}
	}
	return 0
}
