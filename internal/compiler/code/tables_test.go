package code_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A sample is a random function with its layout. Each block starts at its ID.
type sample struct {
	f      ir.Func
	layout code.Layout
}

func newSample(random *rand.Rand) *sample {
	// Each sample has numbers of another width, from none to 31 bits.
	limit := int64(1) << random.IntN(32)
	number := func() int32 { return int32(random.Int64N(limit)) }
	s := &sample{layout: code.Layout{OffsetOf: func(b *ir.Block) code.Offset { return code.Offset(b.ID) }}}
	origins := []*ir.Origin{{Method: ir.Table("own")}}
	position := func() ir.Pos { return ir.Pos{Origin: origins[random.IntN(len(origins))], Offset: number()} }
	for i := range random.IntN(20) {
		origins = append(origins, &ir.Origin{Method: ir.Table(strconv.Itoa(i)), Caller: position()})
	}
	var next *ir.Handler
	for i := range random.IntN(4) {
		pad := &ir.Block{ID: ir.BlockID(number())}
		filter := &ir.Block{ID: ir.BlockID(number())}
		next = &ir.Handler{Kind: ir.HandlerKind(i), Type: ir.Table("type" + strconv.Itoa(i)), Pad: pad, Filter: filter, Next: next}
		s.f.Handlers = append(s.f.Handlers, next)
	}
	s.f.NumberHandlers()
	start := code.Offset(0)
	for range 1 + random.IntN(100) {
		handler := code.HandlerIndex(random.IntN(len(s.f.Handlers)+1) - 1)
		s.layout.Marks = append(s.layout.Marks, code.Mark{Start: start, Handler: handler, Pos: position()})
		start += code.Offset(2 + number()>>8)
		s.f.Probes = append(s.f.Probes, ir.Probe{Offset: number() % 50, At: number(), Counters: number()})
	}
	if random.IntN(2) == 0 {
		s.layout.Frame = &code.Frame{Size: 64, Spare: number(), Locals: []int32{-64, -8, 16, -number()}}
	}
	return s
}

func TestTablesGiveBackWhatWasEncoded(t *testing.T) {
	var encoder code.Encoder
	for seed := range uint64(300) {
		s := newSample(rand.New(rand.NewPCG(seed, 0)))
		probes := slices.Clone(s.f.Probes)
		slices.SortStableFunc(probes, func(a, b ir.Probe) int { return int(a.Offset - b.Offset) })
		var object code.Object
		encoder.Describe(&object, &s.f, s.layout)

		posAt := object.Positions()
		for _, mark := range s.layout.Marks {
			for _, offset := range []code.Offset{mark.Start, mark.Start + 1} {
				if !reflect.DeepEqual(posAt(offset), mark.Pos) || object.Tables.SiteAt(offset).Handler != mark.Handler {
					t.Fatalf("seed %d: offset %d has the site %+v, want %+v", seed, offset, object.Tables.SiteAt(offset), mark)
				}
			}
		}
		for _, h := range s.f.Handlers {
			got := object.Tables.Handler(code.IndexOf(h))
			pad, filter := code.Offset(h.Pad.ID), code.Offset(h.Filter.ID)
			want := code.Handler{Kind: h.Kind, Type: got.Type, Pad: pad, Filter: filter, Next: code.IndexOf(h.Next)}
			if got != want || object.Names[got.Type] != h.Type {
				t.Fatalf("seed %d: a handler is %+v, want %+v", seed, got, h)
			}
		}
		if got := slices.Collect(object.Tables.Probes); !slices.Equal(got, probes) {
			t.Fatalf("seed %d: the probes are %v, want %v", seed, got, probes)
		}
		if got := object.Tables.Frame(); !reflect.DeepEqual(got, s.layout.Frame) {
			t.Fatalf("seed %d: the frame is %+v, want %+v", seed, got, s.layout.Frame)
		}
	}
}
