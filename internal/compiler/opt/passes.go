package opt

import (
	"fmt"
	"slices"
	"strings"
)

type pass struct {
	name       string
	run        func(*unit)
	isRequired bool
	// isLast says that it runs even when the budget is spent, since it runs once.
	isLast bool
}

var passes = []pass{
	{name: "inline", run: inline},
	{name: "promote", run: promote},
	{name: "simplify", run: simplify},
	{name: "resume", run: resume, isRequired: true},
	{name: "number", run: number},
	{name: "thread", run: thread},
	{name: "split", run: splitPaths},
	{name: "finally", run: removeHandlers},
	{name: "escape", run: escape},
	{name: "lend", run: lend},
	{name: "unroll", run: unroll},
	{name: "hoist", run: hoist},
	{name: "vectorize", run: vectorizeLoops},
	{name: "bounds", run: removeBoundsChecks},
	{name: "clone", run: clone},
	{name: "reduce", run: reduce},
	{name: "divide", run: lowerDivisions},
	{name: "select", run: selectValues},
	{name: "stores", run: removeStores},
	{name: "sink", run: sink},
	{name: "barriers", run: removeBarriers},
	{name: "nulls", run: mergeNullChecks},
	{name: "dead", run: removeDead, isLast: true},
	{name: "layout", run: layOut, isLast: true},
}

// A PassSet is some of the passes.
type PassSet uint32

func passNamed(name string) int {
	return slices.IndexFunc(passes, func(p pass) bool { return p.name == name })
}

// Names lists all passes.
func Names() (names []string) {
	for _, p := range passes {
		names = append(names, p.name)
	}
	return names
}

// Optional lists the passes that can be switched off.
func Optional() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return passes[passNamed(name)].isRequired })
}

// ParsePasses returns the set of some optional passes.
func ParsePasses(names []string) (set PassSet, err error) {
	for _, name := range names {
		if !slices.Contains(Optional(), name) {
			return 0, fmt.Errorf("there is no pass %q; the passes are %s", name, strings.Join(Optional(), ", "))
		}
		set |= 1 << passNamed(name)
	}
	return set, nil
}

func (s PassSet) has(index int) bool { return s&(1<<index) != 0 }
