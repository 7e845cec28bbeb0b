// Package inspect lists the IL and machine code of methods.
package inspect

import (
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/il"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/types"
)

// IL lists a method's locals, instructions and handlers.
func IL(m *types.Method) string {
	var text strings.Builder
	fmt.Fprintf(&text, ".method %v %v\n{\n", m.Signature().Return, m)
	if m.HasBody() {
		writeBody(&text, m.Body())
	}
	return text.String() + "}\n"
}

func label(offset int) string { return fmt.Sprintf("IL_%04x", offset) }

func writeBody(text *strings.Builder, body *types.Body) {
	fmt.Fprintf(text, "  .maxstack %d\n", body.MaxStack)
	for i, v := range body.Variables {
		fmt.Fprintf(text, "  .locals%s ([%d] %v%s)\n", onlyIf(body.InitLocals, " init"), i, v.Type, onlyIf(v.Pinned, " pinned"))
	}
	for offset := 0; offset < len(body.Code); {
		in, err := il.Decode(body.Code, offset)
		if err != nil {
			fmt.Fprintf(text, "  // %v\n", err)
			break
		}
		fmt.Fprintf(text, "  %s\n", strings.TrimSpace(fmt.Sprintf("%s: %-10v %s", label(offset), in.Op, operand(in, body.Scope))))
		offset = in.Next
	}
	for _, c := range body.Clauses {
		kind := c.Kind.String()
		switch c.Kind {
		case il.ClauseCatch:
			kind += " " + resolved(c.Class, body.Scope.Member)
		case il.ClauseFilter:
			kind += " " + label(c.FilterStart)
		}
		fmt.Fprintf(text, "  .try %s to %s %s handler %s to %s\n", label(c.Try.Start), label(c.Try.End), kind, label(c.Handler.Start), label(c.Handler.End))
	}
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func operand(in il.Instruction, scope types.Scope) string {
	switch kind := in.Op.Operand(); {
	case kind == il.OperandNone:
		return ""
	case kind == il.OperandFloat32, kind == il.OperandFloat64:
		return fmt.Sprint(in.Float())
	case kind == il.OperandString:
		return resolved(in.Token(), scope.Literal)
	case kind == il.OperandSignature:
		return resolved(in.Token(), scope.Signature)
	case kind.IsToken():
		return resolved(in.Token(), scope.Member)
	case kind.IsBranch():
		return label(in.Target())
	case kind == il.OperandSwitch:
		targets := make([]string, in.SwitchLen())
		for i := range targets {
			targets[i] = label(in.SwitchTarget(i))
		}
		return "(" + strings.Join(targets, ", ") + ")"
	}
	return fmt.Sprint(in.Int())
}

// resolved names what a token means, or gives the token and why it means nothing.
func resolved[T fmt.Stringer](token metadata.Token, resolve func(metadata.Token) T) string {
	name, err := types.Try(func() string { return resolve(token).String() })
	if err != nil {
		return fmt.Sprintf("%v // %s", token, strings.TrimSpace(err.Error()))
	}
	return name
}
