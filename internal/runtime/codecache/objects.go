package codecache

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Offsets that ascend are stored as distances, which are short.

func (p *pack) writeObject(w *writer, o *code.Object) {
	w.bytes(o.Bytes)
	w.numbers(int(o.CodeSize), int(o.ProfileSize), len(o.Relocs))
	last := code.Offset(0)
	for _, reloc := range o.Relocs {
		w.numbers(int(reloc.At-last), int(reloc.Addend), int(reloc.Symbol.Kind), p.entity(reloc.Symbol.Entity))
		last = reloc.At
	}
	p.writeSites(w, o.Sites)
	w.numbers(len(o.Handlers))
	for _, h := range o.Handlers {
		w.numbers(int(h.Kind), p.entity(h.Type), int(h.Pad), int(h.Filter), int(h.Next))
	}
	w.numbers(len(o.Probes))
	for _, probe := range o.Probes {
		w.numbers(int(probe.Offset), int(probe.At))
	}
	if o.Frame != nil {
		w.numbers(int(o.Frame.Size), int(o.Frame.Spare), len(o.Frame.Locals))
		for _, offset := range o.Frame.Locals {
			w.numbers(int(offset))
		}
	}
}

func (p *pack) readObject(r *reader) *code.Object {
	small := func() int32 { return int32(r.number()) }
	o := &code.Object{Bytes: r.bytes(), CodeSize: code.Offset(small()), ProfileSize: small()}
	last := code.Offset(0)
	o.Relocs = list(r, func() code.Reloc {
		last += code.Offset(small())
		return code.Reloc{At: last, Addend: small(), Symbol: ir.Symbol{Kind: ir.SymbolKind(small()), Entity: p.readEntity(r)}}
	})
	o.Sites = p.readSites(r)
	o.Handlers = list(r, func() code.Handler {
		var h code.Handler
		h.Kind = ir.HandlerKind(small())
		h.Type = p.readEntity(r)
		h.Pad = code.Offset(small())
		h.Filter = code.Offset(small())
		h.Next = code.HandlerIndex(small())
		return h
	})
	o.Probes = list(r, func() ir.Probe { return ir.Probe{Offset: small(), At: small()} })
	if len(*r) > 0 {
		o.Frame = &code.Frame{Size: small(), Spare: small(), Locals: list(r, small)}
	}
	return o
}

// writeSites first lists their origins, each after its caller's. The first is nil.
func (p *pack) writeSites(w *writer, sites []code.Site) {
	origins := []*ir.Origin{nil}
	var add func(*ir.Origin)
	add = func(origin *ir.Origin) {
		if !slices.Contains(origins, origin) {
			add(origin.Caller.Origin)
			origins = append(origins, origin)
		}
	}
	for _, site := range sites {
		add(site.Pos.Origin)
	}
	position := func(pos ir.Pos) { w.numbers(slices.Index(origins, pos.Origin), int(pos.Offset)) }
	w.numbers(len(origins) - 1)
	for _, origin := range origins[1:] {
		w.numbers(p.entity(origin.Method))
		position(origin.Caller)
	}
	w.numbers(len(sites))
	last := code.Offset(0)
	for _, site := range sites {
		w.numbers(int(site.Start-last), int(site.Handler))
		position(site.Pos)
		last = site.Start
	}
}

func (p *pack) readSites(r *reader) []code.Site {
	origins := append(make([]*ir.Origin, 0, 4), nil)
	position := func() ir.Pos { return ir.Pos{Origin: origins[r.number()], Offset: int32(r.number())} }
	for range r.number() {
		origins = append(origins, &ir.Origin{Method: p.readEntity(r), Caller: position()})
	}
	last := code.Offset(0)
	return list(r, func() code.Site {
		last += code.Offset(r.number())
		return code.Site{Start: last, Handler: code.HandlerIndex(r.number()), Pos: position()}
	})
}
