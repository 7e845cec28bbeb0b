package ir

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
)

// Name is an entity that is known only by its name, as in parsed text.
type Name string

func (n Name) String() string { return string(n) }

type syntaxError string

// Parse reads a function in the form that [Func.String] writes.
func Parse(text string) (f *Func, err error) {
	p := parser{values: map[string]*Value{}, blocks: map[string]*Block{}, locals: map[string]*Local{},
		handlers: map[string]*Handler{}, phiSources: map[*Value][]*Block{}}
	p.f = new(Arena).NewFunc(&Origin{Method: Name("")}, &Signature{})
	line := 0
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			f = nil
			err = fmt.Errorf("line %d: %s", line, failure)
		default:
			panic(failure)
		}
	}()
	word := regexp.MustCompile(`(?:[^\s"]|"(?:\\.|[^"\\])*")+`)
	for source := range strings.Lines(text) {
		line++
		if words := word.FindAllString(source, -1); len(words) > 0 {
			p.line(words[0], words[1:])
		}
	}
	p.orderPhis()
	return p.f, nil
}

type parser struct {
	f          *Func
	block      *Block
	values     map[string]*Value
	blocks     map[string]*Block
	locals     map[string]*Local
	handlers   map[string]*Handler
	phiSources map[*Value][]*Block
}

func expect(ok bool, what, found string) {
	if !ok {
		panic(syntaxError(fmt.Sprintf("expected %s, found %q", what, found)))
	}
}

func number(text string) int64 {
	n, err := strconv.ParseInt(text, 0, 64)
	expect(err == nil, "a number", text)
	return n
}

func entity(text string) Entity {
	name, err := strconv.Unquote(text)
	expect(err == nil, "a quoted name", text)
	return Name(name)
}

// find returns the constant below a limit that prints as the text.
func find[T interface {
	~uint8
	fmt.Stringer
}](text string, limit T) (T, bool) {
	for value := range limit {
		if value.String() == text {
			return value, true
		}
	}
	return 0, false
}

func named[T interface {
	~uint8
	fmt.Stringer
}](text string, limit T) T {
	value, ok := find(text, limit)
	expect(ok, "a known name", text)
	return value
}

// lookup returns what a name stands for, making it if this is its first mention.
func lookup[T any](known map[string]*T, name string, fresh func() *T) *T {
	if known[name] == nil {
		known[name] = fresh()
	}
	return known[name]
}

func (p *parser) blockNamed(name string) *Block { return lookup(p.blocks, name, p.f.arena.newBlock) }
func (p *parser) valueNamed(name string) *Value { return lookup(p.values, name, p.f.arena.newValue) }

func (p *parser) handlerNamed(name string) *Handler {
	return lookup(p.handlers, name, func() *Handler { return new(Handler) })
}

func (p *parser) localNamed(name string) *Local {
	return lookup(p.locals, name, func() *Local { return p.f.NewLocal(8, 8) })
}

func (p *parser) line(first string, rest []string) {
	switch {
	case first == "func" && len(rest) == 2:
		p.f.Origin.Method = entity(rest[0])
		p.f.Signature = signature(rest[1])
	case first == "local" && len(rest) > 0:
		declareLocal(p.localNamed(rest[0]), rest[1:])
	case first == "handler" && len(rest) > 1:
		p.declareHandler(p.handlerNamed(rest[0]), rest[1], rest[2:])
	case strings.HasSuffix(first, ":"):
		p.block = p.blockNamed(strings.TrimSuffix(first, ":"))
		p.f.Blocks = append(p.f.Blocks, p.block)
		for _, word := range rest {
			p.block.Cold = word == "cold"
			if !p.block.Cold {
				p.block.Handler = p.handlerNamed(word)
			}
		}
	case len(rest) > 1 && rest[0] == "=":
		p.instruction(p.valueNamed(first), rest[1], rest[2:])
	default:
		p.instruction(p.f.arena.newValue(), first, rest)
	}
}

func signature(text string) *Signature {
	params, results, ok := strings.Cut(strings.TrimPrefix(text, "("), ")")
	expect(ok, "a signature", text)
	s := &Signature{}
	isComma := func(r rune) bool { return r == ',' }
	for _, param := range strings.FieldsFunc(params, isComma) {
		if t, ok := find(param, TypeCount); ok {
			s.Params = append(s.Params, Param{Type: t})
		} else {
			s.Params = append(s.Params, Param{Memory, int32(number(param))})
		}
	}
	for _, result := range strings.FieldsFunc(results, isComma) {
		s.Results = append(s.Results, named(result, TypeCount))
	}
	return s
}

func declareLocal(l *Local, words []string) {
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "size":
			l.Size = int32(number(value))
		case "param":
			l.Param = int32(number(value)) + 1
		case "pinned":
			l.Pinned = true
		default:
			expect(key == "shared", "a property of a local", word)
			l.Shared = true
		}
	}
}

func (p *parser) declareHandler(h *Handler, kind string, words []string) {
	index := slices.Index(handlerKindNames[:], kind)
	expect(index >= 0, "a kind of handler", kind)
	h.Kind = HandlerKind(index)
	p.f.Handlers = append(p.f.Handlers, h)
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "pad":
			h.Pad = p.blockNamed(value)
		case "filter":
			h.Filter = p.blockNamed(value)
		case "next":
			h.Next = p.handlerNamed(value)
		default:
			h.Type = entity(value)
		}
	}
}

func (p *parser) instruction(v *Value, head string, words []string) {
	expect(p.block != nil, "a block", head)
	op, typeName, typed := strings.Cut(head, ".")
	v.Op = named(op, OpCount)
	if typed {
		v.Type = named(typeName, TypeCount)
	}
	p.block.Append(v)
	for _, word := range words {
		p.word(v, word)
	}
	if v.Mem == Void && (v.Op == OpLane || v.Op >= OpLoad && v.Op <= OpCompareExchange) {
		v.Mem = v.Type
	}
}

func (p *parser) word(v *Value, word string) {
	key, value, isPair := strings.Cut(word, "=")
	isBlock := len(key) > 1 && key[0] == 'b' && key[1] <= '9' && !strings.Contains(key, ":")
	cond, isCond := find(word, CondCount)
	switch flag := slices.Index(flagNames[:], word); {
	case flag >= 0:
		v.Flags |= 1 << flag
	case isCond:
		v.Cond = cond
	case word[0] == '#':
		v.Int = number(word[1:])
	case isBlock && isPair:
		p.phiSources[v] = append(p.phiSources[v], p.blockNamed(key))
		v.Args = append(v.Args, p.operand(value))
	case isBlock:
		p.block.AddEdge(p.blockNamed(key))
	case isPair && word[0] != '@':
		p.detail(v, key, value)
	default:
		v.Args = append(v.Args, p.operand(word))
	}
}

func (p *parser) detail(v *Value, key, value string) {
	switch key {
	case "do":
		v.Int = int64(named(value, abi.HelperCount))
	case "else":
		v.Int = int64(named(value, abi.FaultCount))
	case "mem":
		v.Mem = named(value, TypeCount)
	case "local":
		v.Local = p.localNamed(value)
	case "field":
		v.Field = entity(value)
	case "sig":
		v.Call = &Call{Signature: signature(value)}
	case "virtual":
		expect(v.Call != nil, "a signature first", key)
		v.Call.Virtual = entity(value)
	case "cases":
		for index := range strings.SplitSeq(value, ",") {
			p.block.Cases = append(p.block.Cases, int32(number(index)))
		}
	default:
		v.Sym = Symbol{named(key, SymbolKindCount), entity(value)}
	}
}

func (p *parser) operand(word string) *Value {
	head, tail, hasTail := strings.Cut(word, ":")
	switch {
	case word == "context":
		return p.f.NewValue(OpContext, Ptr)
	case word[0] == 'v':
		return p.valueNamed(word)
	case word[0] == '&':
		return p.localNamed(word[1:]).Addr
	case word[0] == '@':
		kind, name, _ := strings.Cut(tail, "=")
		return p.f.Symbol(named(head[1:], TypeCount), named(kind, SymbolKindCount), entity(name))
	case !hasTail:
		return p.f.Const(I32, number(head))
	}
	t := named(tail, TypeCount)
	if t.IsVector() {
		bytes, err := hex.DecodeString(head)
		expect(err == nil, "bytes in hexadecimal", head)
		return p.f.VectorConst(t, bytes)
	}
	if !t.IsFloat() {
		return p.f.Const(t, number(head))
	}
	if bits, err := strconv.ParseUint(head, 0, 64); err == nil && strings.HasPrefix(head, "0x") {
		return p.f.Const(t, int64(bits))
	}
	value, err := strconv.ParseFloat(head, 64)
	expect(err == nil, "a number", head)
	return p.f.FloatConst(t, value)
}

// orderPhis gives each block's predecessors the order that its first phi has, and then the other phis' operands too.
func (p *parser) orderPhis() {
	for _, b := range p.f.Blocks {
		if len(b.Values) > 0 {
			sources := p.phiSources[b.Values[0]]
			slices.SortStableFunc(b.Preds, func(x, y *Block) int { return slices.Index(sources, x) - slices.Index(sources, y) })
		}
	}
	for phi, sources := range p.phiSources {
		args := make([]*Value, len(phi.Block.Preds))
		for i, pred := range phi.Block.Preds {
			at := slices.Index(sources, pred)
			expect(at >= 0, "an operand for each predecessor", "phi")
			args[i] = phi.Args[at]
		}
		phi.Args = args
	}
}
