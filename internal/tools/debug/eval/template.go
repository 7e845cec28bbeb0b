package eval

import (
	"slices"
	"strings"
	"unicode"
)

// A Template is text with expressions in braces, as a DebuggerDisplay attribute or a log message has.
type Template []templatePart

// A templatePart is some text, and the expression after it if there is one.
type templatePart struct {
	text, expression string
	// isUnquoted is the specifier "nq".
	isUnquoted bool
}

// ParseTemplate takes a backslash before a brace to mean the brace itself. A mistake in an expression shows when it is expanded.
func ParseTemplate(text string) (t Template) {
	var plain strings.Builder
	for text != "" {
		end := strings.IndexByte(text, '}')
		switch {
		case strings.HasPrefix(text, `\{`), strings.HasPrefix(text, `\}`):
			plain.WriteByte(text[1])
			text = text[2:]
		case text[0] == '{' && end > 0:
			t = append(t, withSpecifiers(plain.String(), text[1:end]))
			plain.Reset()
			text = text[end+1:]
		default:
			plain.WriteByte(text[0])
			text = text[1:]
		}
	}
	return append(t, templatePart{text: plain.String()})
}

// withSpecifiers takes the words off the end of an expression that say how to show it.
func withSpecifiers(text, expression string) templatePart {
	part := templatePart{text: text, expression: expression}
	for {
		comma := strings.LastIndexByte(part.expression, ',')
		specifier := strings.TrimSpace(part.expression[comma+1:])
		if comma < 0 || strings.ContainsFunc(specifier, func(r rune) bool { return !unicode.IsLetter(r) }) {
			return part
		}
		part.isUnquoted = part.isUnquoted || specifier == "nq" || specifier == "raw"
		part.expression = part.expression[:comma]
	}
}

// Unquoted returns the template with "nq" after each expression.
func (t Template) Unquoted() Template {
	t = slices.Clone(t)
	for i := range t {
		t[i].isUnquoted = true
	}
	return t
}

// Expand puts the text of each expression in its place, or why it has none.
func (e *Evaluator) Expand(t Template, scope *Scope) string {
	var text strings.Builder
	for _, part := range t {
		text.WriteString(part.text)
		if part.expression == "" {
			continue
		}
		expression, err := Parse(part.expression)
		if err == nil {
			err = e.Try(func() { text.WriteString(e.partText(e.Evaluate(expression, scope), part.isUnquoted)) })
		}
		if err != nil {
			text.WriteString(errorText(err))
		}
	}
	return text.String()
}

func (e *Evaluator) partText(v Value, isUnquoted bool) string {
	v = e.Actual(v)
	if isUnquoted && !v.IsNull() && v.Type == e.core().String {
		return e.Object(v).Text()
	}
	return e.Text(v)
}

func errorText(err error) string { return "<" + err.Error() + ">" }
