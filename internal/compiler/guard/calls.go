package guard

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
)

// The shadows of arguments and results travel through the thread's area.

func argumentSlot(index int) int { return shadow.ThreadArgs + index*shadow.ValueSize }

func resultSlot(index int) int { return shadow.ThreadResults + index*shadow.ValueSize }

func (p *pass) send(slot int, v *ir.Value) {
	if hasTag(v.Type) {
		p.writeThread(slot, p.tag(v))
	}
	p.writeThread(slot+shadow.ValueUndefined, p.wide(p.undefined(v)))
}

func (p *pass) take(slot int, v *ir.Value) {
	if !isShaded(v.Type) {
		return
	}
	s := &p.shadows[v.ID]
	s.undefined = p.readThread(maskType(v.Type), slot+shadow.ValueUndefined)
	if hasTag(v.Type) {
		s.tag = p.readThread(ir.I64, slot)
	}
}

func (p *pass) call(v *ir.Value, results []*ir.Value) {
	// A pointer's target may take a byref where its caller knows only of an object.
	isByPointer := v.Sym.Kind == ir.SymNone && v.Call.Virtual == nil
	params := v.Call.Signature.Params
	if isByPointer {
		p.requireDefined(v.Args[len(params)], "is called")
	}
	for i, param := range params[:min(len(params), shadow.MostArgs)] {
		if param.Type == ir.Memory {
			p.writeThread(argumentSlot(i), v.Args[i])
		} else if param.Type != ir.Ref || isByPointer || v.Args[i].Type != ir.Ref {
			p.send(argumentSlot(i), v.Args[i])
		}
	}
	if v.Op.IsTerminator() {
		p.leaveFrame()
	}
	p.block.Append(v)
	for _, result := range results {
		p.block.Append(result)
	}
	for _, result := range results {
		p.take(resultSlot(int(result.Int)), result)
	}
}

func (p *pass) receive(params []*ir.Value) {
	for _, v := range params {
		if v.Op == ir.OpParam && v.Int < shadow.MostArgs && !p.isFromGo {
			p.take(argumentSlot(int(v.Int)), v)
		}
	}
	for _, local := range p.used {
		if size := p.word(int64(local.Size)); local.Param > shadow.MostArgs {
			p.fillShadow(local.Addr, p.f.Const(ir.I32, 0), size)
		} else if local.Param > 0 {
			p.copyShadow(local.Addr, p.readThread(ir.I64, argumentSlot(int(local.Param-1))), size)
		}
	}
}

func (p *pass) leave(v *ir.Value) {
	for i, result := range v.Args {
		if p.f.Signature.Results[i] != ir.Ref {
			p.send(resultSlot(i), result)
		}
	}
	p.leaveFrame()
	p.block.Append(v)
}
