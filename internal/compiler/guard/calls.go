package guard

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
)

// The shadows of arguments and results travel through the thread's area.

func argumentSlot(index int) int { return shadow.ThreadArgs + index*shadow.ValueSize }

func resultSlot(index int) int { return shadow.ThreadResults + index*shadow.ValueSize }

func (p *pass) send(slot int, v *ir.Value) {
	e := p.e
	if hasTag(v.Type) {
		e.writeThread(slot, p.shades.tag(v))
	}
	e.writeThread(slot+shadow.ValueUndefined, e.wide(p.shades.undefined(v)))
}

func (p *pass) take(slot int, v *ir.Value) {
	if !isShaded(v.Type) {
		return
	}
	s := &p.shades.byID[v.ID]
	s.undefined = p.e.readThread(maskType(v.Type), slot+shadow.ValueUndefined)
	if hasTag(v.Type) {
		s.tag = p.e.readThread(tagMem(v.Type), slot)
	}
}

func (p *pass) call(v *ir.Value, results []*ir.Value) {
	e := p.e
	// A pointer's target may take a byref where its caller knows only of an object.
	isByPointer := v.Sym.Kind == ir.SymNone && v.Call.Virtual == nil
	params := v.Call.Signature.Params
	if isByPointer {
		p.shades.requireDefined(v.Args[len(params)], "is called")
	}
	for i, param := range params[:min(len(params), shadow.MostArgs)] {
		if param.Type == ir.Memory {
			e.writeThread(argumentSlot(i), v.Args[i])
		} else if param.Type != ir.Ref || isByPointer || v.Args[i].Type != ir.Ref {
			p.send(argumentSlot(i), v.Args[i])
		}
	}
	if v.Op.IsTerminator() {
		p.frame.leave()
	}
	e.block.Append(v)
	for _, result := range results {
		e.block.Append(result)
	}
	for _, result := range results {
		p.take(resultSlot(int(result.Int)), result)
	}
}

func (p *pass) receive(params []*ir.Value) {
	e := p.e
	for _, v := range params {
		if v.Op == ir.OpParam && v.Int < shadow.MostArgs && !p.isFromGo {
			p.take(argumentSlot(int(v.Int)), v)
		}
	}
	for _, local := range p.frame.used {
		if size := e.word(int64(local.Size)); local.Param > shadow.MostArgs {
			e.fillShadow(local.Addr, e.f.Const(ir.I32, 0), size)
		} else if local.Param > 0 {
			e.copyShadow(local.Addr, e.readThread(ir.I64, argumentSlot(int(local.Param-1))), size)
		}
	}
}

func (p *pass) leave(v *ir.Value) {
	for i, result := range v.Args {
		if p.e.f.Signature.Results[i] != ir.Ref {
			p.send(resultSlot(i), result)
		}
	}
	p.frame.leave()
	p.e.block.Append(v)
}
