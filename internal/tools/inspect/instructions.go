package inspect

import (
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// InstructionTexts returns the machine instructions of an object by their offsets, with names in place of addresses. It leaves out jumps.
func InstructionTexts(object *code.Object) map[code.Offset]string {
	texts := map[code.Offset]string{}
	for _, each := range named(object, lookup.Name) {
		if !each.IsJump {
			texts[each.Offset] = each.Text
		}
	}
	return texts
}
