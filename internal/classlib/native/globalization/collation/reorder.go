package collation

import (
	"slices"
	"strings"
)

// A reordering holds what to add to the lead byte of a primary weight, by the weight's first two bytes. Nil changes nothing.
type reordering []uint8

func (r reordering) apply(primary uint32) uint32 {
	if r == nil {
		return primary
	}
	return primary + uint32(r[primary>>16])<<24
}

// others stands, in a list of scripts, for all that are not in it.
const others = "others"

func (root *Root) reordering(codes []string) reordering {
	if len(codes) == 0 || len(codes) == 1 && codes[0] == others {
		return nil
	}
	return root.reorderings.get(strings.Join(codes, " "), func() reordering {
		layout := scriptLayout{starts: root.tables.Scripts, names: strings.Split(string(root.tables.ScriptNames), "\n")}
		// Latin stays in its place if it is first, unless the free range before it is needed.
		if !strings.EqualFold(codes[0], "Latn") || !layout.arrange(codes, true) {
			layout.arrange(codes, false)
		}
		return layout.shifts
	})
}

// A scriptLayout moves the ranges of scripts. Only a weight's lead byte can change, so two ranges share one only if their
// second bytes are in order.
type scriptLayout struct {
	starts []uint16
	names  []string

	shifts   reordering
	isPlaced []bool
	// free is the first weight that is not yet taken.
	free int
}

// find returns -1 for a code that names no script.
func (l *scriptLayout) find(code string) int {
	return slices.IndexFunc(l.names, func(line string) bool {
		return slices.ContainsFunc(strings.Fields(line), func(name string) bool { return strings.EqualFold(name, code) })
	})
}

// arrange reports whether the ranges fit.
func (l *scriptLayout) arrange(codes []string, keepsLatin bool) bool {
	var first, last []int
	hasOthers := false
	for _, code := range codes {
		script := l.find(code)
		switch {
		case code == others:
			hasOthers = true
		case script >= 0 && hasOthers:
			last = append(last, script)
		case script >= 0:
			first = append(first, script)
		}
	}
	l.shifts = make(reordering, 1<<16)
	l.isPlaced = make([]bool, len(l.names))
	l.free = int(l.starts[0])
	for group := range int(digits) + 1 {
		if slices.Contains(first, group) || slices.Contains(last, group) {
			keepsLatin = false
		} else {
			l.place(group)
		}
	}
	if keepsLatin {
		l.free = int(l.starts[first[0]])
	}
	for _, script := range first {
		l.place(script)
	}
	limit := int(l.starts[len(l.starts)-1])
	for _, script := range slices.Backward(last) {
		limit = l.placeBefore(script, limit)
	}
	for script, name := range l.names {
		if name == "" || l.isPlaced[script] {
			continue
		}
		if !hasOthers {
			l.free = max(l.free, int(l.starts[script]))
		}
		l.place(script)
	}
	return l.free <= limit
}

// place gives a script the lowest weights that are free.
func (l *scriptLayout) place(script int) {
	// Rounding up to whole lead bytes keeps the second byte.
	shift := (l.free - int(l.starts[script]) + 0xFF) >> 8
	l.move(script, shift)
	l.free = int(l.starts[script+1]) + shift<<8
}

// placeBefore gives a script the highest weights below a limit, and returns their start.
func (l *scriptLayout) placeBefore(script, limit int) int {
	shift := (limit - int(l.starts[script+1])) >> 8
	l.move(script, shift)
	return int(l.starts[script]) + shift<<8
}

func (l *scriptLayout) move(script, shift int) {
	l.isPlaced[script] = true
	for i := l.starts[script]; i < l.starts[script+1]; i++ {
		l.shifts[i] = uint8(shift)
	}
}
