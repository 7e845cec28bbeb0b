// Package inspect lists what the compiler makes of a method: its IR after each pass, its machine code, and the
// optimizer's decisions. All of it comes from the pipeline that runs programs.
package inspect

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An Inspector makes listings. Its zero value works.
type Inspector struct{ Sources sourcemap.Map }

// Obstacle says why a method has no code, or returns nil.
func Obstacle(m *types.Method) error {
	switch {
	case m.IsOpen():
		return fmt.Errorf("%s is generic: name its type arguments to see its code", lookup.Title(m))
	case m.IsAbstract():
		return fmt.Errorf("%s is abstract", lookup.Title(m))
	}
	return nil
}

// outermost returns the place in a function's own method that a place was inlined at, or is.
func outermost(pos ir.Pos) ir.Pos {
	for pos.Origin != nil && pos.Origin.Caller.Origin != nil {
		pos = pos.Origin.Caller
	}
	return pos
}

func (in *Inspector) placeOf(pos ir.Pos) sourcemap.Place {
	if m, ok := pos.Origin.Method.(*types.Method); ok {
		return in.Sources.At(m.Assembly().Module(), m.Token(), int(pos.Offset))
	}
	return sourcemap.Place{}
}

// line ties some text to the IL and source of the function's own method.
func (in *Inspector) line(text string, pos ir.Pos) listing.Line {
	pos = outermost(pos)
	if pos.Origin == nil {
		return listing.Line{Text: text}
	}
	place := in.placeOf(pos)
	return listing.Line{Text: text, IL: listing.Label(int(pos.Offset)), File: place.File, Line: place.Line}
}

// chain spells a place with the calls that it was inlined through.
func chain(pos ir.Pos) string {
	if pos.Origin.Caller.Origin == nil {
		return listing.Label(int(pos.Offset))
	}
	return fmt.Sprintf("%s > %s %s", chain(pos.Origin.Caller), lookup.Name(pos.Origin.Method), listing.Label(int(pos.Offset)))
}

// Decisions lists them in the order of the IL. What was done inside inlined callees is left out, since it is mostly
// the class library's own business; what was left undone there is not.
func (in *Inspector) Decisions(all []opt.Decision) (lines listing.Listing) {
	all = slices.DeleteFunc(slices.Clone(all), func(d opt.Decision) bool {
		return d.Pos.Origin == nil || d.IsDone && d.Pos.Origin.Caller.Origin != nil && in.placeOf(d.Pos).Line == 0
	})
	slices.SortStableFunc(all, func(a, b opt.Decision) int { return cmp.Compare(outermost(a.Pos).Offset, outermost(b.Pos).Offset) })
	for _, d := range all {
		line := in.line("", d.Pos)
		where := line.IL
		if line.Line > 0 {
			where = fmt.Sprintf("%s:%d", filepath.Base(line.File), line.Line)
		}
		if d.Pos.Origin.Caller.Origin != nil {
			where += ", in " + lookup.Name(d.Pos.Origin.Method)
		}
		line.Text = fmt.Sprintf("; %s: %s", where, d.Text)
		line.Kind = listing.Note
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
