package inspect

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/disasm"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An instruction is one with names in place of its addresses.
type instruction struct {
	disasm.Instruction
	// label is "" unless something jumps here.
	label, comment string
	pos            ir.Pos
}

// A namer spells what code refers to.
type namer func(ir.Entity) string

// Title says what kind of code a compilation is.
func Title(c *engine.Compilation) string {
	kind := "quick"
	if c.IsOptimized {
		kind = "optimized"
	}
	if c.Loop >= 0 {
		kind += ", from the loop at " + listing.Label(c.Loop)
	}
	return fmt.Sprintf("%s, %s, %d bytes", lookup.Title(c.Method), kind, c.Object.CodeSize)
}

// Assembly lists machine code in Intel syntax, with the IL offset and inline chain of each part.
func (in *Inspector) Assembly(c *engine.Compilation) (lines listing.Listing) {
	var last ir.Pos
	for _, each := range named(c.Object, lookup.Name) {
		if each.label != "" {
			lines.Printf("%s:", each.label)
		}
		if each.pos != last && each.pos.Origin != nil {
			last = each.pos
			lines = append(lines, in.line("; "+chain(each.pos), each.pos))
		}
		text := fmt.Sprintf("  %04x  %s", each.Offset, each.Text)
		if each.comment != "" {
			text = fmt.Sprintf("%-48s ; %s", text, each.comment)
		}
		lines = append(lines, in.line(text, each.pos))
	}
	return lines
}

// Shape lists machine code without its offsets, its padding or the name of its own method, so that two can be compared.
func (in *Inspector) Shape(c *engine.Compilation) (lines listing.Listing) {
	spell := func(e ir.Entity) string {
		if e == ir.Entity(c.Method) {
			return "self"
		}
		return lookup.Name(e)
	}
	for _, each := range named(c.Object, spell) {
		if each.label != "" {
			lines.Printf("%s:", each.label)
		}
		if !isPadding(each.Text) {
			lines = append(lines, in.line("  "+each.Text, each.pos))
		}
	}
	return lines
}

func isPadding(text string) bool {
	return text == "int3" || strings.Contains(text, "nop") && !strings.Contains(text, "[") || strings.HasPrefix(text, "nop")
}

var operands = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(rip|r15|\w+)(?:\+\w+\*\d)?([+-]0x[0-9a-f]+)?\]`) })

func named(object *code.Object, spell namer) (all []instruction) {
	var targets []code.Offset
	posAt := object.Positions()
	for _, each := range disasm.Disassemble(object.Bytes[:object.CodeSize]) {
		all = append(all, instruction{Instruction: each, pos: posAt(each.Offset)})
		if each.IsJump {
			targets = append(targets, each.Target)
		}
	}
	slices.Sort(targets)
	targets = slices.Compact(targets)
	labelOf := func(offset code.Offset) string {
		if index, found := slices.BinarySearch(targets, offset); found {
			return fmt.Sprint("L", index+1)
		}
		return ""
	}
	relocs := map[code.Offset]code.Reloc{}
	for _, r := range object.Relocs {
		relocs[r.At] = r
	}
	for i := range all {
		each := &all[i]
		each.label = labelOf(each.Offset)
		if each.IsJump {
			each.Text = each.Text[:strings.LastIndexByte(each.Text, ' ')+1] + labelOf(each.Target)
		}
		if match := operands().FindStringSubmatch(each.Text); match != nil {
			displacement, _ := strconv.ParseInt(match[2], 0, 64) // None is zero.
			switch match[1] {
			case "rip":
				each.Text = strings.Replace(each.Text, match[0], "["+each.nameNear(object, relocs, int(int32(displacement)), spell)+"]", 1)
			case "r15":
				each.Text = strings.Replace(each.Text, match[0], cmp.Or(contextName(mem.Offset(displacement)), match[0]), 1)
				each.comment = requestOf(all[max(i-1, 0)].Text, each.Text)
			case "rbp", "rsp":
			default:
				each.comment = fieldAt(each.pos, mem.Offset(displacement))
			}
		}
	}
	return all
}

// nameNear names a symbol, or spells a constant that follows the code.
func (in *instruction) nameNear(object *code.Object, relocs map[code.Offset]code.Reloc, displacement int, spell namer) string {
	for at := in.Offset; at < in.Next; at++ {
		reloc, ok := relocs[at]
		if !ok {
			continue
		}
		name := reloc.Symbol.Kind.String()
		if table, isTable := reloc.Symbol.Entity.(ir.Table); isTable {
			name += fmt.Sprintf(" %v, from %.8x", table, string(table))
		} else if reloc.Symbol.Entity != nil {
			name += " " + spell(reloc.Symbol.Entity)
		}
		if beyond := int(reloc.Addend) + int(in.Next-reloc.At); beyond != 0 {
			name += fmt.Sprintf(" %+d", beyond)
		}
		return name
	}
	data := object.Bytes[min(max(int(in.Next)+displacement, 0), len(object.Bytes)):]
	operation, _, _ := strings.Cut(in.Text, " ")
	switch size := min(in.MemorySize, len(data)); {
	case size == 8 && strings.HasSuffix(operation, "sd"):
		return fmt.Sprint("constant ", math.Float64frombits(binary.LittleEndian.Uint64(data)))
	case size == 4 && strings.HasSuffix(operation, "ss"):
		return fmt.Sprint("constant ", math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case size > 0 && operation != "lea":
		return fmt.Sprintf("constant bytes %x", data[:size])
	}
	// Its entries are offsets, so it stands for the numbers of the instructions that they lead to.
	return "jump table " + in.jumpTable(object, data)
}

func (in *instruction) jumpTable(object *code.Object, data []byte) string {
	start := len(object.Bytes) - len(data)
	all := disasm.Disassemble(object.Bytes[:object.CodeSize])
	all = slices.DeleteFunc(all, func(each disasm.Instruction) bool { return isPadding(each.Text) })
	byOffset := func(each disasm.Instruction, at code.Offset) int { return cmp.Compare(each.Offset, at) }
	var numbers []string
	for ; len(data) >= 4; data = data[4:] {
		target := code.Offset(start + int(int32(binary.LittleEndian.Uint32(data))))
		index, found := slices.BinarySearchFunc(all, target, byOffset)
		if !found {
			break
		}
		numbers = append(numbers, fmt.Sprint("#", index))
	}
	return strings.Join(numbers, " ")
}

// contextName names a part of the thread's context, or returns "".
func contextName(offset mem.Offset) string {
	name := map[mem.Offset]string{
		abi.ContextStackLimit:            "stack-limit",
		abi.ContextAllocNext:             "alloc-next",
		abi.ContextAllocLimit:            "alloc-limit",
		abi.ContextCardTable:             "card-table",
		abi.ContextCardMask:              "card-mask",
		abi.ContextArgs:                  "arg0",
		abi.ContextArgs + mem.WordSize:   "arg1",
		abi.ContextArgs + 2*mem.WordSize: "arg2",
		abi.ContextLockOwner:             "lock-owner",
		abi.ContextErrnoAt:               "errno-at",
		abi.ContextIsInC:                 "is-in-c",
		abi.ContextSP:                    "sp",
		abi.ContextLastPInvokeError:      "last-error",
		abi.ContextNotCBase:              "not-c-base",
		abi.ContextNotCSize:              "not-c-size",
		abi.ContextThreadID:              "id",
	}[offset]
	if stub := (offset - abi.ContextStubs) / mem.WordSize; offset >= abi.ContextStubs && stub < mem.Offset(abi.StubCount) {
		name = abi.Stub(stub).String()
	}
	if name == "" {
		return ""
	}
	return "[thread." + name + "]"
}

// requestOf says what a call asks of the runtime, given the instruction before it.
func requestOf(before, call string) string {
	number, err := strconv.ParseUint(strings.TrimPrefix(before, "mov eax, "), 0, 16)
	switch helper := abi.Helper(number); {
	case err != nil || helper >= abi.HelperCount || !strings.HasSuffix(call, ".exit]") && !strings.HasSuffix(call, ".assist]"):
		return ""
	case helper == abi.HelperRaise:
		return "throw " + abi.Fault(number>>8).String()
	default:
		return helper.String()
	}
}

// fieldAt names the field that the IL at a place uses, if that lies at a displacement from its object or struct.
func fieldAt(pos ir.Pos, displacement mem.Offset) string {
	name, _ := types.Try(func() string {
		if pos.Origin == nil {
			return ""
		}
		m, ok := pos.Origin.Method.(*types.Method)
		if !ok || !m.HasBody() {
			return ""
		}
		in, err := il.Decode(m.IL().Code, int(pos.Offset))
		if err != nil || in.Op != il.Ldfld && in.Op != il.Stfld && in.Op != il.Ldflda {
			return ""
		}
		f, ok := m.Body().Scope.Member(in.Token()).(*types.Field)
		if !ok || !f.Owner().IsValueType() && uint(displacement-abi.FieldsOffset-f.Offset()) >= uint(f.Type().Size()) {
			return ""
		}
		return lookup.Name(f)
	})
	return name
}
