package listing

import (
	"regexp"
	"strings"
	"sync"
)

// A Class is the part that a piece of a line plays.
type Class string

// A Span is such a piece. Plain text has no class.
type Span struct {
	Class Class  `json:"class,omitempty"`
	Text  string `json:"text"`
}

// tokens has a group for each class. IL, IR and machine code are alike enough to share it.
var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?P<string>"(?:[^"\\]|\\.)*")|(?P<comment>(?://|;(?:\s|$)).*)|` +
		`(?P<label>\b(?:IL_[0-9a-f]+|[bL]\d+)\b|^\s+[0-9a-f]{4,}  )|` +
		`(?P<directive>^\s*\.\w+)|(?P<number>-?\b(?:0x[0-9a-fA-F]+|\d+(?:\.\d+)?)\b)|(?P<word>[\pL_][\pL\d_.]*)`)
})

// Spans takes a line apart.
func (l Line) Spans() (spans []Span) {
	if l.Kind == Source || l.Kind == Note {
		return []Span{{Class(l.Kind), l.Text}}
	}
	done, hasOperation := 0, false
	for _, match := range tokens().FindAllStringSubmatchIndex(l.Text, -1) {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		class := Class(tokens().SubexpNames()[group])
		// The operation is the first word of an indented line, or that after an assignment.
		if class == "word" && (hasOperation || match[0] == 0 || strings.HasPrefix(l.Text[match[1]:], " = ")) {
			continue
		} else if class == "word" {
			class = "operation"
		}
		hasOperation = hasOperation || class == "operation" || class == "directive"
		spans = append(spans, Span{Text: l.Text[done:match[0]]}, Span{class, l.Text[match[0]:match[1]]})
		done = match[1]
	}
	return append(spans, Span{Text: l.Text[done:]})
}

var terminalColours = map[Class]string{
	"string": "32", "comment": "2", "label": "33", "directive": "35", "number": "36", "operation": "1;34",
	Class(Source): "1", Class(Note): "35", Class(Added): "32", Class(Removed): "31",
}

func coloured(l Line) string {
	spans := []Span{{Class(l.Kind), l.Text}}
	if l.Kind == Code {
		spans = l.Spans()
	}
	var text strings.Builder
	for _, span := range spans {
		if terminalColours[span.Class] == "" {
			text.WriteString(span.Text)
		} else {
			text.WriteString("\x1b[" + terminalColours[span.Class] + "m" + span.Text + "\x1b[0m")
		}
	}
	return text.String()
}
