package bindgen

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// writeAll writes the wrappers that are wanted, and those that these mention.
func (g *generator) writeAll() {
	g.file = file{} // Planning has noted imports for members that it then skipped.
	g.Used = maps.Clone(g.Used)
	for _, w := range g.wrappers {
		if g.Used != nil && w.impl != nil && w.impl.fitsHandle {
			// Go code need not name the methods by which a handle is passed as an interface.
			for _, c := range w.impl.methods {
				g.Used[c.goName] = true
			}
		}
	}
	for _, w := range g.wrappers {
		if g.isAnyUsed(w.packageNames()...) {
			g.mention(w)
		}
	}
	for i := 0; i < len(g.file.mentioned); i++ {
		g.write(g.file.mentioned[i])
	}
}

func (g *generator) isAnyUsed(names ...string) bool {
	return g.Used == nil || slices.ContainsFunc(names, func(name string) bool { return g.Used[name] })
}

// mention returns a wrapper's name, and sees to it that the file declares it.
func (g *generator) mention(w *wrapper) string {
	if g.file.isMentioned == nil {
		g.file.isMentioned = map[*wrapper]bool{}
	}
	if !g.file.isMentioned[w] {
		g.file.isMentioned[w] = true
		g.file.mentioned = append(g.file.mentioned, w)
	}
	return w.name
}

// packageNames returns those of its names that Go code can use without having a value of the type.
func (w *wrapper) packageNames() []string {
	all := []string{w.name, w.as, w.zero}
	if w.impl != nil {
		all = append(all, w.impl.name, w.impl.constructor)
	}
	for _, c := range w.constants {
		all = append(all, c.goName)
	}
	for _, m := range slices.Concat(w.members, w.inherited) {
		all = append(all, m.optionsName)
		if m.isStatic {
			all = append(all, m.goName, m.lazyName)
		}
	}
	return all
}

// mayBeMissed reports whether the Go code could be naming a type or member that has no wrapper.
func (g *generator) mayBeMissed(title string) bool {
	owner, member, _ := strings.Cut(title, "::")
	path, _, _ := strings.Cut(cmp.Or(member, owner), "<")
	name := path[strings.LastIndex(path, ".")+1:]
	for used := range g.Used {
		if strings.HasSuffix(used, name) {
			return true
		}
	}
	return g.Used == nil
}
