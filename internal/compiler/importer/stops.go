package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Code of the debug tier has a flag for each of [Options.Stops]: a byte, where other code has its profile. Before the instruction at
// such an offset it asks for [abi.HelperStop] if the flag is zero. Its variables stay in memory, and its tables say where.

func (t *translator) hasStops() bool { return len(t.im.options.Stops) > 0 && !t.unit.isInlined() }

// showVariables makes the arguments and then the locals the function's first, in their order.
func (t *translator) showVariables() {
	f := t.b.F
	var shown []*ir.Local
	for _, v := range slices.Concat(t.vars.args, t.vars.locals) {
		v.place.Base.Local.Pinned = true
		shown = append(shown, v.place.Base.Local)
	}
	others := slices.DeleteFunc(slices.Clone(f.Locals), func(l *ir.Local) bool { return slices.Contains(shown, l) })
	f.Locals = slices.Concat(shown, others)
	f.SharedLocals = len(shown)
	f.ShowsLocals = true
	f.ProfileSize = int32(len(t.im.options.Stops))
}

// offerStop writes the test of a flag, if there is a stop at an offset.
func (t *translator) offerStop(offset int) {
	index, isStop := slices.BinarySearch(t.im.options.Stops, offset)
	if !isStop {
		return
	}
	flag := irgen.Place{Base: t.b.F.Symbol(ir.Ptr, ir.SymProfile, t.unit.method), Offset: mem.Offset(index), Flags: ir.Volatile}
	t.b.When(t.b.IsZero(t.b.LoadScalar(ir.U8, flag)), func() {
		t.b.Helper(abi.HelperStop, ir.Void, t.b.AddressOf(flag), t.b.Word(index))
	})
}
