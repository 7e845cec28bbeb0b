package eval

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A token is a word, a literal or an operator, as it was written. It is empty at the end.
type token string

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`@"(?:[^"]|"")*"`, `"(?:[^"\\]|\\.)*"`, `'(?:[^'\\]|\\.[0-9a-fA-F]*)'`,
		`0[xXbB][0-9a-fA-F_]+[uUlL]*`, `(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d+)(?:[eE][-+]?\d+)?[a-zA-Z]*`,
		`[@$]?[\pL_][\pL\pN_]*`,
		`=>|\+\+|--|&&|\|\||\?\?=?|<<=?|\.\.|[-+*/%&|^<>=!]=|[-+*/%&|^<>=!~?:.,(){}\[\]]`,
	}, "|") + `)`)
})

// scan leaves ">>" as two tokens, since those may end two lists of type arguments.
func scan(text string) (all []token) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		next := tokenPattern().FindString(text)
		switch {
		case strings.HasPrefix(text, `$"`):
			_, _, rest := cutInterpolated(text)
			next = text[:len(text)-len(rest)]
		case next == "":
			panic(failf("%q cannot be read", text))
		}
		all = append(all, token(next))
		text = text[len(next):]
	}
	return all
}

// cutInterpolated takes text that starts with an interpolated string. It returns that as a literal for string.Format, and its expressions.
func cutInterpolated(text string) (format token, holes []string, rest string) {
	format = `"`
	for rest = text[len(`$"`):]; !strings.HasPrefix(rest, `"`); {
		length := 1
		switch {
		case len(rest) < 2:
			panic(failure("the string has no end"))
		case rest[0] == '\\' || strings.HasPrefix(rest, "{{"):
			length = 2
		case rest[0] == '{':
			end := 1 + holeLength(rest[1:])
			format += token("{" + strconv.Itoa(len(holes)))
			holes = append(holes, rest[1:end])
			rest = rest[end:]
			continue
		}
		format += token(rest[:length])
		rest = rest[length:]
	}
	return format + `"`, holes, rest[1:]
}

// holeLength returns that of the expression, which an alignment, a format or a brace follows.
func holeLength(text string) (length int) {
	for depth := 0; length < len(text) && (depth > 0 || !strings.ContainsRune(",:}", rune(text[length]))); {
		next := tokenPattern().FindString(text[length:])
		switch next {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		length += max(len(next), 1)
	}
	return length
}

func unsupported(what string) failure {
	return failf("the debugger's expressions do not support %s", what)
}

func (t token) isText() bool {
	return strings.HasSuffix(string(t), `"`) || strings.HasSuffix(string(t), "'")
}

func (t token) isNumber() bool {
	digits := strings.TrimPrefix(string(t), ".")
	return digits != "" && '0' <= digits[0] && digits[0] <= '9'
}

func (t token) isWord() bool {
	first, _ := utf8.DecodeRuneInString(string(t))
	return !t.isText() && (unicode.IsLetter(first) || strings.ContainsRune("_@$", first))
}

func (t token) name() string { return strings.TrimPrefix(string(t), "@") }

// unquote returns the text of a string or a character.
func (t token) unquote() string {
	if rest, ok := strings.CutPrefix(string(t), `@"`); ok {
		return strings.ReplaceAll(rest[:len(rest)-1], `""`, `"`)
	}
	var text strings.Builder
	for rest := string(t[1 : len(t)-1]); rest != ""; {
		if plain, ok := map[string]string{`\0`: "\x00", `\e`: "\x1b", `\'`: "'", `\"`: `"`}[rest[:min(2, len(rest))]]; ok {
			text.WriteString(plain)
			rest = rest[2:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			panic(failf("%s has an escape that is not known", t))
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String()
}

// literal returns the value of a string, a character or a number.
func (e *Evaluator) literal(t token) Value {
	switch {
	case t.isNumber():
		v := e.numberLiteral(strings.ToLower(strings.ReplaceAll(string(t), "_", "")))
		v.isLiteral = true
		return v
	case t[0] == '\'':
		r, _ := utf8.DecodeRuneInString(t.unquote())
		return e.fromNumber(number{kind: types.Char, bits: uint64(r)}, e.core().Char)
	}
	return e.newString(t.unquote())
}

func (e *Evaluator) numberLiteral(text string) Value {
	if !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".efdm") {
		return e.realLiteral(text)
	}
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	base := 10
	if strings.ContainsAny(digits, "xb") {
		base = 0
	}
	bits, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		panic(failf("%s is no number", text))
	}
	n := number{kind: types.UInt64, bits: bits}
	for _, k := range []types.Kind{types.Int32, types.UInt32, types.Int64} {
		isAllowed := (!isSigned(k) || !strings.Contains(suffix, "u")) && (k == types.Int64 || !strings.Contains(suffix, "l"))
		if isAllowed && n.fits(k) {
			return e.fromNumber(n, e.Thread.Types.Primitive(k))
		}
	}
	return e.fromNumber(n, e.core().UInt64)
}

func (e *Evaluator) realLiteral(text string) Value {
	real, err := strconv.ParseFloat(strings.TrimRight(text, "fdm"), 64)
	if err != nil {
		panic(failf("%s is no number", text))
	}
	switch text[len(text)-1] {
	case 'f':
		return e.fromNumber(number{kind: types.Float64, real: real}, e.core().Float32)
	case 'm':
		culture, _ := e.memberOf(e.Thread.Types.CoreLib.FindType("System.Globalization.CultureInfo"), nil, "InvariantCulture", nil)
		return e.callStatic(e.Thread.Types.CoreType(contract.Decimal), "Parse", []Value{e.newString(text[:len(text)-1]), culture})
	}
	return e.fromNumber(number{kind: types.Float64, real: real}, e.core().Float64)
}
