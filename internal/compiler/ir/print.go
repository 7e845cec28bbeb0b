package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
)

var flagNames = [...]string{
	"unsigned", "volatile", "barrier", "mayfault", "invariant", "nonnull", "nonnegative", "exact", "zeroed", "string", "element",
	"", "", "managed", "spanelement", "writesback",
}

// String returns the function as text, which [Parse] reads. Values, blocks and locals are numbered afresh.
func (f *Func) String() string {
	text, _ := f.Text()
	return text
}

// Text is String, with the place in IL of each line that has one, by its index.
func (f *Func) Text() (string, map[int]Pos) {
	p := printer{values: map[*Value]int{}, blocks: map[*Block]int{}, locals: map[*Local]int{},
		handlers: map[*Handler]int{}, places: map[int]Pos{}}
	var used []*Local
	for i, b := range f.Blocks {
		p.blocks[b] = i
		for _, v := range b.Values {
			if v.Type != Void || v.Op == OpCall || v.Op == OpCallIndirect {
				p.values[v] = len(p.values)
			}
			for _, user := range append([]*Value{v}, v.Args...) {
				if _, seen := p.locals[user.Local]; user.Local != nil && !seen {
					p.locals[user.Local] = len(used)
					used = append(used, user.Local)
				}
			}
		}
	}
	for i, h := range f.Handlers {
		p.handlers[h] = i
	}
	p.printf("func %q %s\n", f.Origin.Method, f.Signature)
	for _, l := range used {
		p.local(l)
	}
	for _, h := range f.Handlers {
		p.handler(h)
	}
	for _, b := range f.Blocks {
		p.block(b)
	}
	return p.String(), p.places
}

func (s *Signature) String() string {
	params := make([]string, len(s.Params))
	results := make([]string, len(s.Results))
	for i, param := range s.Params {
		params[i] = param.Type.String()
		if param.Type == Memory {
			params[i] = strconv.Itoa(int(param.Size))
		}
	}
	for i, result := range s.Results {
		results[i] = result.String()
	}
	return "(" + strings.Join(params, ",") + ")" + strings.Join(results, ",")
}

type printer struct {
	strings.Builder
	values   map[*Value]int
	blocks   map[*Block]int
	locals   map[*Local]int
	handlers map[*Handler]int
	lines    int
	places   map[int]Pos
}

func (p *printer) printf(format string, args ...any) {
	fmt.Fprintf(&p.Builder, format, args...)
	p.lines += strings.Count(format, "\n")
}

func (p *printer) printIf(condition bool, format string, args ...any) {
	if condition {
		p.printf(format, args...)
	}
}

func (p *printer) local(l *Local) {
	p.printf("  local l%d size=%d", p.locals[l], l.Size)
	p.printIf(l.Param > 0, " param=%d", l.Param-1)
	p.printIf(l.Pinned, " pinned")
	p.printIf(l.Shared, " shared")
	p.printf("\n")
}

var handlerKindNames = [...]string{"catch", "filter", "cleanup"}

func (p *printer) handler(h *Handler) {
	p.printf("  handler h%d %s pad=b%d", p.handlers[h], handlerKindNames[h.Kind], p.blocks[h.Pad])
	p.printIf(h.Filter != nil, " filter=b%d", p.blocks[h.Filter])
	p.printIf(h.Next != nil, " next=h%d", p.handlers[h.Next])
	p.printIf(h.Type != nil, " type=%q", h.Type)
	p.printf("\n")
}

func (p *printer) block(b *Block) {
	p.printf("b%d:", p.blocks[b])
	p.printIf(b.Handler != nil, " h%d", p.handlers[b.Handler])
	p.printIf(b.Cold, " cold")
	p.printf("\n")
	for _, v := range b.Values {
		p.value(v)
	}
}

func (p *printer) value(v *Value) {
	number, named := p.values[v]
	p.places[p.lines] = v.Pos
	p.printf("  ")
	p.printIf(named, "v%d = ", number)
	p.printf("%s", v.Op)
	p.printIf(v.Type != Void, ".%s", v.Type)
	p.printIf(v.Op == OpCompare || v.Op == OpVecCompare, " %s", v.Cond)
	for i, arg := range v.Args {
		p.printf(" ")
		if v.Op == OpPhi && i < len(v.Block.Preds) {
			p.printf("b%d=", p.blocks[v.Block.Preds[i]])
		}
		p.operand(arg)
	}
	p.details(v)
	if v.Op.IsTerminator() {
		for _, succ := range v.Block.Succs {
			p.printf(" b%d", p.blocks[succ])
		}
		p.printIf(v.Op == OpSwitch, " cases=%s", strings.ReplaceAll(strings.Trim(fmt.Sprint(v.Block.Cases), "[]"), " ", ","))
	}
	p.printf("\n")
}

func (p *printer) details(v *Value) {
	switch v.Op {
	case OpHelper:
		p.printf(" do=%s", abi.Helper(v.Int))
	case OpCheck:
		p.printf(" else=%s", abi.Fault(v.Int))
	default:
		p.printIf(v.Int != 0, " #%d", v.Int)
	}
	p.printIf(v.Mem != Void && v.Mem != v.Type, " mem=%s", v.Mem)
	for i, name := range flagNames {
		p.printIf(v.Flags.Has(1<<i) && name != "", " %s", name)
	}
	p.printIf(v.Local != nil, " local=l%d", p.locals[v.Local])
	p.printIf(v.Sym.Kind != SymNone, " %s=%q", v.Sym.Kind, v.Sym.Entity)
	p.printIf(v.Field != nil, " field=%q", v.Field)
	if v.Call != nil && (v.Op == OpCall || v.Op == OpCallIndirect || v.Op.IsTerminator()) {
		p.printf(" sig=%s", v.Call.Signature)
		p.printIf(v.Call.IsToC, " to-c")
		p.printIf(v.Call.Virtual != nil, " virtual=%q", v.Call.Virtual)
	}
}

func (p *printer) operand(v *Value) {
	switch {
	case v.Op == OpConst && v.Type.IsVector():
		p.printf("%x:%s", v.Bytes(), v.Type)
	case v.Op == OpConst && v.Type.IsFloat() && !math.IsNaN(v.Float()):
		p.printf("%v:%s", v.Float(), v.Type)
	case v.Op == OpConst && v.Type.IsFloat():
		p.printf("%#x:%s", v.Uint(), v.Type)
	case v.Op == OpConst:
		p.printf("%d", v.Int)
		p.printIf(v.Type != I32, ":%s", v.Type)
	case v.Op == OpSymbol:
		p.printf("@%s:%s=%q", v.Type, v.Sym.Kind, v.Sym.Entity)
	case v.Op == OpLocalAddr:
		p.printf("&l%d", p.locals[v.Local])
	case v.Op == OpContext:
		p.printf("context")
	default:
		if number, ok := p.values[v]; ok {
			p.printf("v%d", number)
		} else {
			p.printf("<%s>", v.Op)
		}
	}
}
