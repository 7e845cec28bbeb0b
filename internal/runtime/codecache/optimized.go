package codecache

import (
	"slices"
	"time"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/feedback"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// WholeMethod stands for no loop: the code is entered by a call.
const WholeMethod = -1

// optimizedKey takes the IL offset of a loop, or WholeMethod.
func optimizedKey(key methodKey, loop int) methodKey {
	return key.with(uint64(loop) << 8).with(uint64(forOptimized))
}

// Optimized is code that an earlier run of the program optimized. It must not run unless Facts succeeds, and all of those hold.
// Its methods may load assemblies.
type Optimized struct {
	// Frame and WaitsUntilHot are those of its [feedback.Basis].
	Frame         string
	WaitsUntilHot bool

	pack   *pack
	target ir.Entity
	// These are parts of its record.
	premise, facts, predictions, object reader
}

// HasOptimized reports whether the program has any optimized code.
func (c *Cache) HasOptimized() bool {
	p := c.programPack()
	return p != nil && p.index.len() > 0
}

// Optimized returns the code for a target or one of its loops, or nil.
func (c *Cache) Optimized(target ir.Entity, loop int) *Optimized {
	keyOf := func(key methodKey) methodKey { return optimizedKey(key, loop) }
	p, at := c.findInProgram(target, keyOf)
	if at == 0 && p != nil && c.catchUp(rootIDs{}, p) {
		p, at = c.findInProgram(target, keyOf)
	}
	if at == 0 {
		return nil
	}
	found, _ := types.Try(func() *Optimized {
		r := p.readChunk(at, forOptimized)
		if r.number() != loop {
			return nil
		}
		o := &Optimized{pack: p, target: target}
		o.WaitsUntilHot = r.flag()
		o.Frame = string(r.bytes())
		o.premise = r.bytes()
		o.facts = r.bytes()
		o.predictions = r.bytes()
		o.object = r
		return o
	})
	return found
}

// findInProgram returns where the program's pack has a record about a target, or zero.
func (c *Cache) findInProgram(target ir.Entity, keyOf func(methodKey) methodKey) (p *pack, at uint32) {
	p = c.programPack()
	if p == nil || p.index.len() == 0 {
		return p, 0
	}
	name, ok := c.nameOf(target)
	if !ok {
		return nil, 0
	}
	return p, p.index.find(keyOf(name.key))
}

// Facts returns those that the code relies on. It fails unless all assemblies are known to be those that the code was compiled against.
func (o *Optimized) Facts() ([]feedback.Fact, error) {
	return types.Try(func() (all []feedback.Fact) {
		p := o.pack
		if r := o.premise; !p.readPremise(&r) || p.readEntity(&r) != o.target {
			panic(errUnusable)
		}
		for r := o.facts; len(r) > 0; {
			var fact feedback.Fact
			fact.Question = feedback.Question(r.number())
			fact.Subject = p.readEntity(&r)
			fact.Answer.Is = r.flag()
			fact.Answer.Bytes = string(r.bytes())
			fact.Answer.Class, _ = p.readEntity(&r).(*types.Type)
			all = append(all, fact)
		}
		return all
	})
}

// Load is as [Code.Load].
func (o *Optimized) Load(into *code.Object) error { return Code{o.target, o.pack, o.object}.Load(into) }

// HasPredictions reports whether Predictions has any.
func (o *Optimized) HasPredictions() bool { return len(o.predictions) > 0 }

// Predictions returns none if they cannot be read.
func (o *Optimized) Predictions() []feedback.Prediction {
	all, _ := types.Try(func() (all []feedback.Prediction) {
		for r := o.predictions; len(r) > 0; {
			var prediction feedback.Prediction
			prediction.Method = o.pack.readEntity(&r).(*types.Method)
			prediction.Offset = int32(r.number())
			for range r.number() {
				outcome := feedback.Outcome(r.number())
				prediction.Shares = append(prediction.Shares, feedback.Share{Outcome: outcome, Percent: uint8(r.number())})
			}
			all = append(all, prediction)
		}
		return all
	})
	return all
}

// SaveOptimized takes the code for a target or one of its loops, in place of any that there is.
func (c *Cache) SaveOptimized(target ir.Entity, loop int, object *code.Object, basis feedback.Basis, took time.Duration) {
	p := c.programPack()
	name, ok := c.nameOf(target)
	if p == nil || !ok || c.IsReadOnly {
		return
	}
	isChecked := areTypesChecked(object)
	named := assembliesNamedBy(target, object, basis)
	c.add(p, record{key: optimizedKey(name.key, loop), role: forOptimized, took: took, write: func(w *writer) {
		w.numbers(loop)
		w.flag(basis.WaitsUntilHot)
		w.bytes([]byte(basis.Frame))
		var premise writer
		p.writePremise(&premise, named)
		premise.numbers(p.entity(target))
		w.bytes(premise)
		w.bytes(p.encodeFacts(basis.Facts))
		w.bytes(p.encodePredictions(basis.Predictions))
		p.writeObject(w, target, object, isChecked)
	}})
}

func (p *pack) encodeFacts(all []feedback.Fact) (w writer) {
	for _, fact := range all {
		w.numbers(int(fact.Question), p.entity(fact.Subject))
		w.flag(fact.Answer.Is)
		w.bytes([]byte(fact.Answer.Bytes))
		class := int(noEntity)
		if fact.Answer.Class != nil {
			class = p.entity(fact.Answer.Class)
		}
		w.numbers(class)
	}
	return w
}

func (p *pack) encodePredictions(all []feedback.Prediction) (w writer) {
	for _, prediction := range all {
		w.numbers(p.entity(prediction.Method), int(prediction.Offset), len(prediction.Shares))
		for _, share := range prediction.Shares {
			w.numbers(int(share.Outcome), int(share.Percent))
		}
	}
	return w
}

// assembliesNamedBy finds the roots of some code's premise. A profile or a static field can lead the compiler to an assembly that no
// reference does, but then the code names a type or a method of that in its guess, or a fact does.
func assembliesNamedBy(target ir.Entity, object *code.Object, basis feedback.Basis) []*types.Assembly {
	var set assemblySet
	set.add(target)
	for _, reloc := range object.Relocs {
		set.add(reloc.Symbol.Entity)
	}
	for _, name := range object.Names {
		set.add(name)
	}
	for _, fact := range basis.Facts {
		set.add(fact.Subject)
		set.addTypes(fact.Answer.Class)
	}
	for _, prediction := range basis.Predictions {
		set.add(prediction.Method)
	}
	return set.all
}

// An assemblySet gathers the assemblies that the parts of some entities come from.
type assemblySet struct {
	all []*types.Assembly
	// seen has the generic types, whose parts can double with each level of nesting.
	seen map[*types.Type]bool
}

func (s *assemblySet) add(e ir.Entity) {
	switch e := e.(type) {
	case *types.Type:
		s.addTypes(e)
	case *types.Method:
		s.addTypes(e.Owner())
		s.addTypes(e.Args()...)
	case *types.Field:
		s.addTypes(e.Owner())
	case calltarget.Thunk:
		s.add(e.Method)
	}
}

// addTypes passes over nil.
func (s *assemblySet) addTypes(all ...*types.Type) {
	for _, t := range all {
		if t == nil || s.seen[t] {
			continue
		}
		if !slices.Contains(s.all, t.Assembly()) {
			s.all = append(s.all, t.Assembly())
		}
		if t.IsGeneric() {
			if s.seen == nil {
				s.seen = map[*types.Type]bool{}
			}
			s.seen[t] = true
		}
		s.addTypes(t.Args()...)
		s.addTypes(t.Elem())
		if t.Kind() == types.FunctionPointer {
			s.addTypes(t.Signature().Return)
			s.addTypes(t.Signature().Params...)
		}
	}
}
