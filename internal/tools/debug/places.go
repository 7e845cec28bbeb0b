package debug

import (
	"math"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
)

// find returns the statements that a breakpoint is on, or why there are none.
func (r request) find(routines []*routine) (places []place, problem string) {
	if r.method != "" {
		for _, each := range routines {
			if each.isNamed(r.method) {
				places = append(places, place{each, each.statements[0].Offset})
			}
		}
		if len(places) == 0 {
			return nil, "No method of this name has been loaded with symbols."
		}
		return places, ""
	}
	inFile := statementsIn(routines, r.file)
	if len(inFile) == 0 {
		return nil, "No code of this file has been loaded with symbols."
	}
	places = startingOn(inFile, r.line, r.column)
	if len(places) == 0 {
		places = startingOn(inFile, nearestLine(inFile, r.line), 0)
	}
	if len(places) == 0 {
		return nil, "There is no statement at this line."
	}
	return places, ""
}

// An excerpt is the statements that one routine has in some file.
type excerpt struct {
	routine    *routine
	statements []metadata.SequencePoint
}

func statementsIn(routines []*routine, file string) (all []excerpt) {
	verdicts := map[document]bool{}
	for _, r := range routines {
		isElsewhere := func(s metadata.SequencePoint) bool {
			d := document{r.module, s.File}
			if _, ok := verdicts[d]; !ok {
				verdicts[d] = d.isAt(file)
			}
			return !verdicts[d]
		}
		if statements := slices.DeleteFunc(slices.Clone(r.statements), isElsewhere); len(statements) > 0 {
			all = append(all, excerpt{r, statements})
		}
	}
	return all
}

// startingOn returns each routine's first statement on a line, so a lambda's as well as the one around it. A column picks the innermost.
func startingOn(all []excerpt, line, column int) (places []place) {
	latest := 0
	for _, e := range all {
		for _, s := range e.statements {
			if s.Line == line && s.Column <= column {
				latest = max(latest, s.Column)
			}
		}
	}
	for _, e := range all {
		isWanted := func(s metadata.SequencePoint) bool { return s.Line == line && (latest == 0 || s.Column == latest) }
		if i := slices.IndexFunc(e.statements, isWanted); i >= 0 {
			places = append(places, place{e.routine, e.statements[i].Offset})
		}
	}
	return places
}

// nearestLine is for a line on which no statement starts. It returns the start of the one that covers it, or else of the next one.
// It returns 0 if the line lies in no routine, and none follows closely.
func nearestLine(all []excerpt, line int) int {
	const closely = 3
	var around *excerpt
	narrowest := math.MaxInt
	for i, e := range all {
		first := slices.MinFunc(e.statements, func(a, b metadata.SequencePoint) int { return a.Line - b.Line }).Line
		last := slices.MaxFunc(e.statements, func(a, b metadata.SequencePoint) int { return a.EndLine - b.EndLine }).EndLine
		if first <= line && line <= last && last-first < narrowest {
			around, narrowest = &all[i], last-first
		}
	}
	limit := line + closely
	if around != nil {
		for _, s := range around.statements {
			if s.Line < line && line <= s.EndLine {
				return s.Line
			}
		}
		limit = line + narrowest
	}
	next := 0
	for _, e := range all {
		for _, s := range e.statements {
			if line < s.Line && s.Line <= limit {
				next, limit = s.Line, s.Line
			}
		}
	}
	return next
}
