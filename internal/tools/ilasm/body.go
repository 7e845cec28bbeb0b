package ilasm

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/tools/listing"
)

// The columns of an instruction's line, counted from its label.
const (
	operandColumn = 20
	commentColumn = 48
)

// A bodyPrinter lists the locals, instructions and handlers of methods.
type bodyPrinter struct {
	module  *metadata.Module
	out     *writer
	speller *speller
	types   *slotTypes
	options Options

	buffer  []byte           // reused for each instruction
	decoded []il.Instruction // reused for each method
}

// code is a method's decoded body.
type code struct {
	method        metadata.Token
	body          *il.Body
	argumentNames []string
	locals        []metadata.TypeSig
	instructions  []il.Instruction
}

// index returns the place of the instruction that starts at an offset.
func (c *code) index(offset int) (int, bool) {
	return slices.BinarySearchFunc(c.instructions, offset, func(in il.Instruction, offset int) int { return in.Offset - offset })
}

func readBody(module *metadata.Module, method metadata.Token) (il.Body, bool) {
	def := module.MethodDef(method)
	if def.RVA == 0 || def.ImplFlags.CodeType() != metadata.ImplIL {
		return il.Body{}, false
	}
	return must(il.ReadBody(module, def.RVA)), true
}

func (p *bodyPrinter) body(method metadata.Token, body *il.Body, argumentNames []string) {
	c := &code{method: method, body: body, argumentNames: argumentNames, instructions: p.decoded[:0]}
	if !body.Locals.IsNil() {
		p.out.guard(body.Locals, func() { p.locals(c) })
	}
	var decodeErr error
	for offset := 0; offset < len(body.Code); {
		var in il.Instruction
		in, decodeErr = il.Decode(body.Code, offset)
		if decodeErr != nil {
			break
		}
		c.instructions = append(c.instructions, in)
		offset = in.Next
	}
	p.decoded = c.instructions
	clauseErr := body.CheckClauses()
	var blocks []block
	if decodeErr == nil && clauseErr == nil {
		blocks = nestedBlocks(c)
	}
	p.instructions(c, blocks)
	if decodeErr != nil {
		p.out.line(errorMark + decodeErr.Error())
	}
	if blocks == nil {
		p.labelledClauses(body)
	}
	if clauseErr != nil {
		p.out.line(errorMark + clauseErr.Error())
	}
}

func (p *bodyPrinter) locals(c *code) {
	c.locals = must(metadata.ParseLocalsSig(p.module.StandAloneSig(c.body.Locals)))
	declarations := make([]string, len(c.locals))
	for i := range c.locals {
		declarations[i] = p.speller.typeText(&c.locals[i], inScope) + " V_" + decimal(i)
	}
	p.out.column(".locals "+onlyIf(c.body.InitLocals, "init ")+"(", declarations, ")")
}

func (p *bodyPrinter) instructions(c *code, blocks []block) {
	var stacks []string
	if p.options.Stack {
		p.out.guard(c.method, func() { stacks = traceStacks(p.types, c) })
	}
	statements := p.statements(c.method)
	var openEnds []int
	for i, in := range c.instructions {
		for ; len(blocks) > 0 && blocks[0].Start == in.Offset; blocks = blocks[1:] {
			p.openBlock(blocks[0])
			openEnds = append(openEnds, blocks[0].End)
		}
		startsStatement := statements.advance(in.Offset)
		if startsStatement && p.options.Quote {
			p.out.lines.Quote(p.options.Sources, p.out.indent+"//", statements.place)
		}
		line := p.instruction(c, in, wordAt(stacks, i))
		line.File, line.Line = statements.place.File, statements.place.Line
		p.out.add(line)
		for len(openEnds) > 0 && openEnds[len(openEnds)-1] == in.Next {
			openEnds = openEnds[:len(openEnds)-1]
			p.out.close("")
		}
	}
}

func (p *bodyPrinter) instruction(c *code, in il.Instruction, stack string) listing.Line {
	start := len(p.out.indent)
	out := appendLabel(append(p.buffer[:0], p.out.indent...), in.Offset)
	labelEnd := len(out)
	out = append(append(out, ": "...), in.Op.String()...)
	var err error
	if in.Op.Operand() != il.OperandNone {
		out, err = p.appendOperand(pad(out, start+operandColumn), c, in)
	}
	switch {
	case err != nil:
		out = append(append(out, " "+errorMark...), err.Error()...)
	case stack != "" || p.options.Explain:
		out = append(append(pad(out, start+commentColumn), "// "...), stack...)
		if p.options.Explain {
			out = append(append(out, onlyIf(stack != "", "  ")...), explanation(in)...)
		}
	}
	p.buffer = out
	text := string(out)
	return listing.Line{Text: text, IL: text[start:labelEnd]}
}

// pad adds spaces up to a column, and at least one.
func pad(out []byte, column int) []byte {
	out = append(out, ' ')
	for len(out) < column {
		out = append(out, ' ')
	}
	return out
}

func appendLabel(out []byte, offset int) []byte { return append(out, listing.Label(offset)...) }

func (p *bodyPrinter) appendOperand(out []byte, c *code, in il.Instruction) ([]byte, error) {
	switch kind := in.Op.Operand(); {
	case kind.IsToken():
		text, err := p.speller.tokenOperand(kind, in.Token())
		if err != nil {
			text = in.Token().String()
		}
		return append(out, text...), err
	case kind.IsBranch():
		return appendLabel(out, in.Target()), c.checkTarget(in.Target())
	case kind == il.OperandSwitch:
		var err error
		out = append(out, '(')
		for i := range in.SwitchLen() {
			out = appendLabel(append(out, onlyIf(i > 0, ", ")...), in.SwitchTarget(i))
			err = cmp.Or(err, c.checkTarget(in.SwitchTarget(i)))
		}
		return append(out, ')'), err
	case kind == il.OperandFloat32:
		return append(out, scalar(metadata.ElementR4, in.Bits())...), nil
	case kind == il.OperandFloat64:
		return append(out, scalar(metadata.ElementR8, in.Bits())...), nil
	case kind == il.OperandShortVar, kind == il.OperandVar:
		if op := in.Expand().Op; op >= il.Ldloc {
			out = append(out, onlyIf(int(in.Int()) < len(c.locals), "V_")...)
		} else if name := wordAt(c.argumentNames, int(in.Int())); name != "" {
			return append(out, name...), nil
		}
	}
	return strconv.AppendInt(out, in.Int(), 10), nil
}

var (
	errMidInstruction = errors.New("no instruction starts at the target")
	errWrongToken     = errors.New("the instruction cannot take that kind of token")
)

func (c *code) checkTarget(offset int) error {
	// Nothing is known of what lies beyond an instruction that could not be decoded.
	if _, ok := c.index(offset); !ok && offset < c.instructions[len(c.instructions)-1].Next {
		return errMidInstruction
	}
	return nil
}

func (s *speller) tokenOperand(kind il.OperandKind, token metadata.Token) (string, error) {
	if !accepts(kind, token.Table()) {
		return "", errWrongToken
	}
	text, err := s.spell(token)
	if err == nil && kind == il.OperandToken {
		text = s.memberKind(token) + text
	}
	return text, err
}

func accepts(kind il.OperandKind, table metadata.Table) bool {
	switch table {
	case metadata.TableTypeDef, metadata.TableTypeRef, metadata.TableTypeSpec:
		return kind == il.OperandType || kind == il.OperandToken
	case metadata.TableField:
		return kind == il.OperandField || kind == il.OperandToken
	case metadata.TableMethodDef, metadata.TableMethodSpec:
		return kind == il.OperandMethod || kind == il.OperandToken
	case metadata.TableMemberRef:
		return kind == il.OperandField || kind == il.OperandMethod || kind == il.OperandToken
	case metadata.TableStandAloneSig:
		return kind == il.OperandSignature
	}
	return table == metadata.TableUserString && kind == il.OperandString
}
