package importer

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An instrumenter adds code of its own to the methods that are imported. The checker has one, and a plain run has [plain].
type instrumenter interface {
	// instrument returns the hooks for one method. They may keep the translator's parts, which are not yet ready.
	instrument(t *translator) instrumentation
	// needsOwnFrame reports whether a method must not be inlined.
	needsOwnFrame(m *types.Method, body *types.Body) bool
}

// instrumenter is the one place that knows whether the code is checked.
func (im *Importer) instrumenter() instrumenter {
	if im.options.IsUserCode != nil {
		return checker(im.options.IsUserCode)
	}
	return plain{}
}

// instrumentation is told of each step of one method's translation, and may add code at it.
type instrumentation interface {
	irgen.Marker
	// beforeEntry may replace some arguments. afterEntry comes once they are variables.
	beforeEntry(args []irgen.Item)
	afterEntry(args []irgen.Item)
	// beforeReturn returns what to return.
	beforeReturn(result irgen.Item) irgen.Item
	beforeBlock(b *block)
	afterInstruction(b *block, in il.Instruction)
	beforeWrite(v *variable, it irgen.Item)
	beforeAddressOf(local *variable)
	beforeFieldAccess(p irgen.Place, owner *types.Type, isStore bool)
	// beforeCall comes while the arguments, of which there are count, are on the stack.
	beforeCall(m *types.Method, count int)
	beforeIndirectCall(sig *types.Signature)
	afterCall(m *types.Method)
	// afterResult follows any call or newobj, which may have pushed a value of some type.
	afterResult(class *types.Type)
	// asObject returns the value to use for a box that arrives in place of a byref.
	asObject(v *ir.Value) *ir.Value
	allowsImplicitTailCalls() bool
}

// plain adds nothing.
type plain struct{ irgen.Unmarked }

func (plain) instrument(*translator) instrumentation           { return plain{} }
func (plain) needsOwnFrame(*types.Method, *types.Body) bool    { return false }
func (plain) beforeEntry([]irgen.Item)                         {}
func (plain) afterEntry([]irgen.Item)                          {}
func (plain) beforeReturn(result irgen.Item) irgen.Item        { return result }
func (plain) beforeBlock(*block)                               {}
func (plain) afterInstruction(*block, il.Instruction)          {}
func (plain) beforeWrite(*variable, irgen.Item)                {}
func (plain) beforeAddressOf(*variable)                        {}
func (plain) beforeFieldAccess(irgen.Place, *types.Type, bool) {}
func (plain) beforeCall(*types.Method, int)                    {}
func (plain) beforeIndirectCall(*types.Signature)              {}
func (plain) afterCall(*types.Method)                          {}
func (plain) afterResult(*types.Type)                          {}
func (plain) asObject(v *ir.Value) *ir.Value                   { return v }
func (plain) allowsImplicitTailCalls() bool                    { return true }
