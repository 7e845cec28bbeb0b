package debug

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/disasm"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/tools/ilasm"
	"github.com/vitro/vitro/internal/tools/inspect"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/types"
)

// disassemble lists the machine code of a frame. The first instruction that comes from some IL has that IL beside it.
func disassemble(f frame) (all []dap.DisassembledInstruction) {
	var named map[code.Offset]string
	if f.Compilation != nil {
		named = inspect.InstructionTexts(f.Compilation.Object)
	}
	texts := ilTexts{universe: f.Method.Context().Universe(), byMethod: map[*types.Method]map[string]string{}}
	bytes := f.Code.Instructions()
	var last code.Place
	for _, in := range disasm.Disassemble(bytes) {
		row := dap.DisassembledInstruction{
			Address:          addressText(f.Code.At(in.Offset)),
			InstructionBytes: fmt.Sprintf("% x", bytes[in.Offset:in.Next]),
			Instruction:      cmp.Or(named[in.Offset], in.Text),
		}
		if in.IsJump {
			operation, _, _ := strings.Cut(in.Text, " ")
			row.Instruction = operation + " " + addressText(f.Code.At(in.Target))
		}
		place := f.Code.Tables().SiteAt(in.Offset).Place
		if place.Origin != code.NoOrigin {
			m := f.Code.MethodOf(texts.universe, place.Origin)
			if comment := texts.between(m, last, place); comment != "" {
				row.Instruction = fmt.Sprintf("%-44s ; %s", row.Instruction, comment)
			}
			if m == f.Method && f.routine != nil {
				statement := f.routine.statementAt(int(place.Offset))
				row.Location = sourceOf(statement.File)
				row.Line = statement.Line
			}
			last = place
		}
		all = append(all, row)
	}
	all[0].Symbol = methodName(f.Method)
	return all
}

func addressText(a mem.Addr) string { return fmt.Sprintf("%#x", uint64(a)) }

// ilTexts has the instructions of some methods, by their labels.
type ilTexts struct {
	universe *types.Universe
	byMethod map[*types.Method]map[string]string
}

// between returns the IL at a place, after any just before it that has made no code of its own. The method may be nil.
func (t ilTexts) between(m *types.Method, last, place code.Place) string {
	const mostBytes = 24
	if m == nil || m.IsDynamic() || !m.HasBody() || m.HasGivenBody() || place == last {
		return ""
	}
	if t.byMethod[m] == nil {
		t.byMethod[m] = map[string]string{}
		for _, line := range ilasm.Method(m.Assembly().Module(), m.Token(), ilasm.Options{}) {
			if words := strings.Fields(line.Text); len(words) > 0 {
				t.byMethod[m][strings.TrimSuffix(words[0], ":")] = strings.Join(words, " ")
			}
		}
	}
	first := place.Offset
	if last.Origin == place.Origin && last.Offset < place.Offset && place.Offset-last.Offset <= mostBytes {
		first = last.Offset + 1
	}
	var found []string
	for offset := first; offset <= place.Offset; offset++ {
		if text, ok := t.byMethod[m][listing.Label(int(offset))]; ok {
			found = append(found, text)
		}
	}
	return strings.Join(found, "; ")
}
