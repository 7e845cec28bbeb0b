package heap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/tools/profile"
)

// DefaultRows is how many rows each table has, for lack of a wish.
const DefaultRows = 15

// A View says what to list of a snapshot.
type View struct {
	// Rows is how many each table has at most.
	Rows int
	// Type, if not empty, is as in [Options].
	Type string
}

func plain(format string, args ...any) listing.Line {
	return listing.Line{Text: fmt.Sprintf(format, args...), Kind: listing.Plain}
}

// table is nothing if there are no rows.
func (v View) table(heading string, rows listing.Listing) listing.Listing {
	if len(rows) == 0 {
		return nil
	}
	lines := listing.Listing{{}, {Text: heading, Kind: listing.Source}}
	lines = append(lines, rows[:min(len(rows), v.Rows)]...)
	if len(rows) > v.Rows {
		lines = append(lines, plain("%*s and %d more", strings.LastIndex(heading, " "), "", len(rows)-v.Rows))
	}
	return lines
}

// The columns of the tables.
const (
	typeColumns = "%17s %17s %13s  %s"
	rootColumns = "%17s %13s  %s"
)

func bytesText(size int64) string { return profile.Bytes.Format(size) }

func (s *Snapshot) matcher(v View) func(name string) bool {
	var names []string
	for _, t := range s.Types {
		names = append(names, t.Name)
	}
	return matcher(v.Type, names)
}

// Listing has the types, the roots and the paths.
func (s *Snapshot) Listing(v View) listing.Listing {
	lines := listing.Listing{plain("%s in %s live objects", bytesText(s.Total.Amount), profile.Grouped(s.Total.Count))}
	if s.IsApproximate {
		lines = append(lines, plain("The types retain each other in too many ways to follow all, so some retain more than is shown."))
	}
	isAsked := s.matcher(v)
	var classes, roots listing.Listing
	for _, t := range s.Types {
		if isAsked(t.Name) {
			row := plain(typeColumns, bytesText(t.Retained), bytesText(t.Self.Amount), profile.Grouped(t.Self.Count), t.Name)
			classes = append(classes, row)
		}
	}
	if len(classes) == 0 && v.Type != "" {
		return append(lines, plain("None has a type whose name contains %q.", v.Type))
	}
	for _, r := range s.Roots {
		if v.Type == "" {
			roots = append(roots, plain(rootColumns, bytesText(r.Retained.Amount), profile.Grouped(r.Retained.Count), r.Name))
		}
	}
	return slices.Concat(lines,
		v.table(fmt.Sprintf(typeColumns, "retained", "self", "objects", "type"), classes),
		v.table(fmt.Sprintf(rootColumns, "retained", "objects", "root"), roots),
		s.listPaths(v))
}

func (s *Snapshot) listPaths(v View) (lines listing.Listing) {
	isAsked := s.matcher(v)
	for _, p := range s.Paths {
		if !isAsked(p.Type) {
			continue
		}
		heading := fmt.Sprintf("%s in %s of %s, kept alive by %s", bytesText(p.Self.Amount), profile.Grouped(p.Self.Count), p.Type, p.Root)
		lines = append(lines, listing.Line{}, listing.Line{Text: heading, Kind: listing.Note})
		for _, step := range p.Steps {
			if step.Skipped > 0 {
				lines = append(lines, plain("%17s  and %s more steps", "", profile.Grouped(int64(step.Skipped))))
			}
			via := step.Via
			if via != "" {
				via += " -> "
			}
			lines = append(lines, plain("%17s  %s%s", bytesText(step.Retained), via, step.Type))
		}
	}
	return lines
}
