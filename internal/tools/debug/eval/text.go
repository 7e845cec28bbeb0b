package eval

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// diagnostics is the namespace of the attributes that say how to show a value.
const diagnostics = "System.Diagnostics"

// longestText is how many characters of a string are shown.
const longestText = 10_000

// Text returns a value on one line, as C#'s debuggers show it.
func (e *Evaluator) Text(v Value) string {
	v = e.Actual(v)
	if v.IsNull() {
		return "null"
	}
	switch class := v.Type; {
	case class.Kind() == types.Void:
		return ""
	case class.Kind() == types.Boolean:
		return strconv.FormatBool(numberOf(v).bits != 0)
	case class.Kind() == types.Char:
		return numberOf(v).String() + " " + quote([]uint16{mem.Load[uint16](v.At)}, '\'')
	case class.Kind().IsPrimitive():
		return numberOf(v).String()
	case class.Kind() == types.Pointer || class.Kind() == types.FunctionPointer:
		return fmt.Sprintf("%#016x", uint64(v.At.LoadAddr()))
	case class == e.core().String:
		return quote(e.Object(v).Chars(), '"')
	case class.IsArray():
		return e.arrayText(v)
	case class.IsEnum():
		return strings.ReplaceAll(e.toString(v), ", ", " | ")
	case class.Is(contract.Decimal):
		return e.toString(v)
	}
	return e.objectText(v)
}

func quote(chars []uint16, mark rune) string {
	escapes := map[rune]string{mark: `\` + string(mark), '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`, 0: `\0`}
	var text strings.Builder
	text.WriteRune(mark)
	for _, r := range utf16.Decode(chars[:min(len(chars), longestText)]) {
		switch {
		case escapes[r] != "":
			text.WriteString(escapes[r])
		case r <= math.MaxUint16 && !unicode.IsPrint(r):
			fmt.Fprintf(&text, `\u%04x`, r)
		default:
			text.WriteRune(r)
		}
	}
	text.WriteRune(mark)
	if len(chars) > longestText {
		fmt.Fprintf(&text, " and %d more characters", len(chars)-longestText)
	}
	return text.String()
}

func (e *Evaluator) arrayText(array Value) string {
	lengths, _ := e.bounds(array)
	return "{" + spell(array.Type.Elem()) + indexText(lengths) + "}"
}

func indexText(numbers []int32) string { return strings.ReplaceAll(fmt.Sprint(numbers), " ", ", ") }

func (e *Evaluator) objectText(v Value) string {
	const deepest = 4
	if e.depth == deepest {
		return "{" + spell(v.Type) + "}"
	}
	e.depth++
	defer func() { e.depth-- }()
	if display, ok := displayOf(v.Type); ok {
		return e.Expand(ParseTemplate(display.Fixed[0].Text), scopeOf(v))
	}
	if isTuple(v.Type) {
		return e.tupleText(v)
	}
	toString := v.Type.Dispatch(e.Thread.Types.CoreMethod(contract.ObjectToString))
	switch owner := toString.Owner(); {
	case v.Type.DerivesFrom(e.core().Exception):
		return "{" + spell(v.Type) + ": " + e.Object(e.Member(v, "Message")).Text() + "}"
	case owner == e.core().Object || owner == e.core().ValueType:
		return "{" + spell(v.Type) + "}"
	}
	text, _, hasMore := strings.Cut(e.toString(v), "\n")
	if hasMore || len(text) > longestText {
		text = strings.ToValidUTF8(text[:min(len(text), longestText)], "") + "..."
	}
	return "{" + text + "}"
}

func scopeOf(v Value) *Scope { return &Scope{Variables: []Named{{"this", v}}, Class: v.Type} }

// attributeOf returns the nearest type among a class and its bases that has an attribute for debuggers, or nil.
func attributeOf(class *types.Type, name string) (*types.Type, metadata.CustomAttribute) {
	for _, owner := range ancestors(class) {
		if attribute, ok := owner.Assembly().Module().FindAttribute(owner.Token(), diagnostics, name); ok {
			return owner, attribute
		}
	}
	return nil, metadata.CustomAttribute{}
}

func displayOf(class *types.Type) (_ metadata.Arguments, ok bool) {
	owner, attribute := attributeOf(class, "DebuggerDisplayAttribute")
	if owner == nil {
		return metadata.Arguments{}, false
	}
	return metadata.ParseArguments(attribute.Value, metadata.ElementString), true
}
