package ir

// Arena owns the memory of a function and of those inlined into it. It is reused from one method to the next, since
// compile time is start-up time. The zero value is ready.
type Arena struct {
	values pool[Value]
	blocks pool[Block]
	locals pool[Local]

	// Each search of a graph reuses these.
	order, unvisited []*Block
	nextNumbers      []int32
}

// NewFunc returns a function with no blocks.
func (a *Arena) NewFunc(origin *Origin, signature *Signature) *Func {
	return &Func{Origin: origin, Signature: signature, arena: a}
}

// Reset ends the life of every function in the arena.
func (a *Arena) Reset() {
	a.values.count = 0
	a.blocks.count = 0
	a.locals.count = 0
}

// NumValues bounds the ValueIDs given so far.
func (a *Arena) NumValues() int { return a.values.count }

// NumBlocks bounds the BlockIDs given so far.
func (a *Arena) NumBlocks() int { return a.blocks.count }

// NumLocals bounds the LocalIDs given so far.
func (a *Arena) NumLocals() int { return a.locals.count }

func (a *Arena) newValue() *Value {
	v, id := a.values.next()
	*v = Value{ID: ValueID(id)}
	return v
}

func (a *Arena) newBlock() *Block {
	b, id := a.blocks.next()
	*b = Block{ID: BlockID(id), Values: b.Values[:0]}
	b.Preds, b.Succs = b.edges[0:0:2], b.edges[2:2:4]
	return b
}

func (a *Arena) newLocal() *Local {
	l, id := a.locals.next()
	*l = Local{ID: LocalID(id)}
	return l
}

const poolPage = 128

// pool hands out items that never move.
type pool[T any] struct {
	pages []*[poolPage]T
	count int
}

func (p *pool[T]) next() (*T, int) {
	id := p.count
	if id == len(p.pages)*poolPage {
		p.pages = append(p.pages, new([poolPage]T))
	}
	p.count++
	return &p.pages[id/poolPage][id%poolPage], id
}
