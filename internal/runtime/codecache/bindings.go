package codecache

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A binding says that a reference in the assembly of an earlier binding led to some content.
type binding struct {
	from int32
	ref  metadata.Token
	to   *identity
	// assembly is nil until this run is known to have loaded it.
	assembly *types.Assembly
}

// An identity is an assembly's simple name and content. All bindings that lead there share it.
type identity struct {
	name    string
	content Fingerprint
}

func (c *Cache) identityOf(name []byte, content Fingerprint) *identity {
	if known := c.identities[content]; known == nil || known.name != string(name) {
		c.identities[content] = &identity{string(name), content}
	}
	return c.identities[content]
}

// bindings starts with a pack's own assemblies. It only grows, so code depends on as many as there were when it was stored.
type bindings struct {
	cache *Cache
	roots []*types.Assembly
	all   []binding
	// confirmed is how many are known to hold in this run.
	confirmed int
	// homes gives the one context in which each content is met. Code cannot say which of two copies it means.
	homes map[Fingerprint]*types.Context

	// What update last found: the first binding of each assembly, whether all could be listed, and for which count
	// of the universe's.
	first      map[*types.Assembly]int
	isComplete bool
	updatedAt  int
}

func newBindings(c *Cache, roots []*types.Assembly) bindings {
	b := bindings{cache: c, roots: slices.Clone(roots), confirmed: len(roots), updatedAt: -1, homes: map[Fingerprint]*types.Context{}}
	for _, root := range roots {
		b.all = append(b.all, binding{assembly: root})
		b.homes[c.fingerprint(root)] = root.Context()
	}
	return b
}

// isOnlyCopy takes nil for an assembly that the default context would load.
func (b *bindings) isOnlyCopy(content Fingerprint, a *types.Assembly) bool {
	home := b.cache.Universe.Default
	if a != nil {
		home = a.Context()
	}
	b.homes[content] = cmp.Or(b.homes[content], home)
	return b.homes[content] == home
}

func (b *bindings) write(w *writer) {
	w.numbers(len(b.all) - len(b.roots))
	for _, each := range b.all[len(b.roots):] {
		w.numbers(int(each.from), int(each.ref))
		w.bytes([]byte(each.to.name))
		w.bytes(each.to.content[:])
	}
}

func (b *bindings) read(r *reader) {
	count := r.number()
	b.all = slices.Grow(b.all, count)
	for range count {
		var next binding
		next.from = int32(r.number())
		next.ref = metadata.Token(r.number())
		name := r.bytes()
		next.to = b.cache.identityOf(name, Fingerprint(r.bytes()))
		b.all = append(b.all, next)
	}
}

// check confirms bindings until one is left that only managed code could answer. It fails if one no longer holds.
func (b *bindings) check() bool {
	for ; b.confirmed < len(b.all); b.confirmed++ {
		next := &b.all[b.confirmed]
		from := b.all[next.from].assembly
		if from != nil {
			next.assembly = from.Bound(next.ref)
		}
		var content Fingerprint
		if next.assembly != nil {
			content = b.cache.fingerprint(next.assembly)
		} else if from == nil || from.Context() == b.cache.Universe.Default {
			content = b.cache.expected(next.to.name)
		}
		if content != next.to.content {
			return next.assembly == nil && content == Fingerprint{}
		}
		if !b.isOnlyCopy(content, next.assembly) {
			return false
		}
	}
	return true
}

// assemblyAt loads the assembly of a confirmed binding.
func (b *bindings) assemblyAt(index int) *types.Assembly {
	each := &b.all[index]
	if each.assembly == nil {
		a := b.assemblyAt(int(each.from)).Referenced(each.ref)
		if b.cache.fingerprint(a) != each.to.content {
			panic(errUnusable)
		}
		each.assembly = a
	}
	return each.assembly
}

// update adds the references that have been bound since. It fails if one leads to an assembly that has no fingerprint,
// to a second copy, or to other content than is listed.
func (b *bindings) update() bool {
	count := b.cache.Universe.BoundReferences()
	if count == b.updatedAt {
		return b.isComplete
	}
	type reference struct {
		from int
		ref  metadata.Token
	}
	listed := map[reference]int{}
	for i := len(b.roots); i < len(b.all); i++ {
		listed[reference{int(b.all[i].from), b.all[i].ref}] = i
	}
	b.first = map[*types.Assembly]int{}
	b.isComplete = false
	b.updatedAt = count
	for i := 0; i < len(b.all); i++ {
		a := b.all[i].assembly
		if _, isSeen := b.first[a]; a == nil || isSeen {
			continue
		}
		b.first[a] = i
		for ref, to := range a.AllBound() {
			index := listed[reference{i, ref}]
			content := b.cache.fingerprint(to)
			switch {
			case content == Fingerprint{}, !b.isOnlyCopy(content, to), index > 0 && b.all[index].to.content != content:
				return false
			case index > 0:
				b.all[index].assembly = to
			default:
				b.all = append(b.all, binding{int32(i), ref, b.cache.identityOf([]byte(to.Name().Name), content), to})
			}
		}
	}
	b.isComplete = true
	return true
}
