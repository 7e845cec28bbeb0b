package mir

import (
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/compiler/ir"
)

var opcodeNames = [FirstOwnOpcode]string{"move", "arrive", "keepalive", "openframe", "forget", "jump"}

func (f *Func) String() string {
	text, _ := f.Text()
	return text
}

// Text lists the function, and gives the place in IL of each line that has one, by its index. Values are numbered afresh.
// An operand is followed by its register or slot, if it has one yet.
func (f *Func) Text() (string, map[int]ir.Pos) {
	p := printer{f: f, numbers: map[Value]int{}}
	places := map[int]ir.Pos{}
	lines := []string{fmt.Sprintf("func %q %s", f.Source.Origin.Method, f.Source.Signature)}
	for _, b := range f.Blocks {
		lines = append(lines, p.heading(b))
		for _, phi := range b.Phis {
			lines = append(lines, p.phi(b, phi))
		}
		for _, in := range b.Instrs {
			if in.Site != nil {
				places[len(lines)] = in.Site.Pos
			}
			lines = append(lines, p.instr(in))
		}
		for _, succ := range b.Succs {
			lines[len(lines)-1] += fmt.Sprintf(" b%d", succ.Index)
		}
	}
	return strings.Join(lines, "\n") + "\n", places
}

type printer struct {
	f       *Func
	numbers map[Value]int
}

func (p printer) heading(b *Block) string {
	text := fmt.Sprintf("b%d:", b.Index)
	if p.f.Options.Optimize {
		text += fmt.Sprintf(" weight=%.3g", b.Weight)
	}
	if b.IsRare {
		text += " rare"
	}
	return text
}

func (p printer) phi(b *Block, phi Phi) string {
	text := fmt.Sprintf("  %s = phi.%s", p.value(phi.Value), p.f.Values[phi.Value].Type)
	for i, arg := range phi.Args {
		text += fmt.Sprintf(" b%d=%s", b.Preds[i].From.Index, p.value(arg))
	}
	return text
}

func (p printer) instr(in *Instr) string {
	var results, rest []string
	for i, o := range in.Operands {
		switch {
		case o.Role == Writes:
			results = append(results, p.operand(in, o))
		case i == 0 || i != int(in.Address.Base) && i != int(in.Address.Index):
			rest = append(rest, p.operand(in, o))
		}
	}
	text := "  "
	if len(results) > 0 {
		text += strings.Join(results, ", ") + " = "
	}
	if in.Op < FirstOwnOpcode {
		text += opcodeNames[in.Op]
	} else {
		text += p.f.Machine.OpName(in)
	}
	if in.Type != ir.Void {
		text += "." + in.Type.String()
	}
	if len(rest) > 0 {
		text += " " + strings.Join(rest, ", ")
	}
	if in.Clobbers != 0 && !in.Traits.Has(Calls) {
		text += " clobbers"
		for r := range in.Clobbers.All {
			text += ":" + p.f.Machine.RegName(r)
		}
	}
	return text
}

func (p printer) operand(in *Instr, o Operand) string {
	var text string
	switch o.Role {
	case Immediate:
		return fmt.Sprint(in.Imm)
	case Memory:
		return p.address(in)
	case Scratch:
		text = "scratch"
	default:
		text = p.value(o.Value)
	}
	switch slot := p.f.Values[o.Value].Slot; {
	case o.Reg != NoReg:
		text += ":" + p.f.Machine.RegName(o.Reg)
	case slot != NoSlot:
		text += fmt.Sprint(":slot", slot)
	}
	return text
}

func (p printer) address(in *Instr) string {
	var text string
	switch a := in.Address; {
	case a.Base != 0:
		text = p.operand(in, in.Operands[a.Base])
	case a.Anchor != nil:
		text = floating(a.Anchor)
	default:
		text = p.f.Machine.RegName(a.Pointer)
	}
	if index := in.Address.Index; index != 0 {
		text += fmt.Sprintf("+%s*%d", p.operand(in, in.Operands[index]), 1<<in.Address.Shift)
	}
	if in.Address.Disp != 0 {
		text += fmt.Sprintf("%+d", in.Address.Disp)
	}
	return "[" + text + "]"
}

func (p printer) value(v Value) string {
	if constant := p.f.Values[v].Constant; constant != nil {
		return floating(constant)
	}
	number, isKnown := p.numbers[v]
	if !isKnown {
		number = len(p.numbers)
		p.numbers[v] = number
	}
	return fmt.Sprint("v", number)
}

func floating(v *ir.Value) string {
	switch {
	case v.Op == ir.OpSymbol:
		return fmt.Sprintf("@%q", v.Sym)
	case v.Op == ir.OpLocalAddr:
		return fmt.Sprint("&l", v.Local.ID)
	case v.Op == ir.OpContext:
		return "context"
	case v.Type.IsVector():
		return fmt.Sprintf("#%x", v.Bytes())
	case v.Type.IsFloat():
		return fmt.Sprint("#", v.Float())
	}
	return fmt.Sprint("#", v.Int)
}
