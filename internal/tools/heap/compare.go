package heap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/tools/profile"
)

// A change is how much more a type or a root has than before.
type change struct {
	name     string
	retained int64
	profile.Cost
}

// changes adds up by name.
type changes map[string]change

func (c changes) add(sign int64, name string, retained int64, cost profile.Cost) {
	before := c[name]
	cost = profile.Cost{Amount: sign * cost.Amount, Count: sign * cost.Count}
	c[name] = change{name, before.retained + sign*retained, sum(before.Cost, cost)}
}

// sorted has what grew the most first, and leaves out what is as it was.
func (c changes) sorted() []change {
	all := slices.DeleteFunc(slices.Collect(maps.Values(c)), func(c change) bool { return c == change{name: c.name} })
	slices.SortFunc(all, func(a, b change) int { return cmp.Or(cmp.Compare(b.retained, a.retained), cmp.Compare(a.name, b.name)) })
	return all
}

func signed(n int64) string {
	if n < 0 {
		return "-" + profile.Grouped(-n)
	}
	return "+" + profile.Grouped(n)
}

// Since lists how the types and the roots have changed since an earlier snapshot, and then the paths.
func (s *Snapshot) Since(base *Snapshot, v View) listing.Listing {
	ofTypes := changes{}
	ofRoots := changes{}
	for sign, snapshot := range map[int64]*Snapshot{-1: base, 1: s} {
		for _, t := range snapshot.Types {
			ofTypes.add(sign, t.Name, t.Retained, t.Self)
		}
		for _, r := range snapshot.Roots {
			ofRoots.add(sign, r.Name, r.Retained.Amount, r.Retained)
		}
	}
	isAsked := s.matcher(v)
	var classes, roots listing.Listing
	for _, c := range ofTypes.sorted() {
		if isAsked(c.name) {
			classes = append(classes, plain(typeColumns, signed(c.retained)+" B", signed(c.Amount)+" B", signed(c.Count), c.name))
		}
	}
	for _, c := range ofRoots.sorted() {
		if v.Type == "" {
			roots = append(roots, plain(rootColumns, signed(c.retained)+" B", signed(c.Count), c.name))
		}
	}
	summary := plain("%s B and %s objects, to %s in %s live objects", signed(s.Total.Amount-base.Total.Amount),
		signed(s.Total.Count-base.Total.Count), bytesText(s.Total.Amount), profile.Grouped(s.Total.Count))
	return slices.Concat(listing.Listing{summary},
		v.table(fmt.Sprintf(typeColumns, "retained", "self", "objects", "type"), classes),
		v.table(fmt.Sprintf(rootColumns, "retained", "objects", "root"), roots),
		s.listPaths(v))
}
