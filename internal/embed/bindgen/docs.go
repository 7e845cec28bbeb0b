package bindgen

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/vitro/vitro/internal/typesys/types"
)

// readDocs adds the summary, parameters and result of each member of a documentation file, by its ID.
func readDocs(docs map[string]string, content []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	var id string
	// sections is how many elements that are wanted the decoder is in.
	for sections := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch lead, isSection := leads[token.Name.Local]; {
			case token.Name.Local == "member":
				id = subject(token)
			case isSection:
				sections++
				docs[id] += "\x00" + strings.ReplaceAll(lead, "NAME", subject(token))
			case sections > 0:
				name, _, _ := strings.Cut(subject(token), "(")
				docs[id] += name[strings.LastIndexAny(name, ".:")+1:]
			}
		case xml.EndElement:
			if _, isSection := leads[token.Name.Local]; isSection {
				sections--
			}
		case xml.CharData:
			if sections > 0 {
				docs[id] += string(token)
			}
		}
	}
}

// leads begins the paragraph of each section.
var leads = map[string]string{"summary": "", "param": "NAME: ", "returns": "Returns: "}

func subject(element xml.StartElement) string {
	if len(element.Attr) == 0 {
		return ""
	}
	return element.Attr[0].Value
}

// docOwner is a type as the IDs in a documentation file spell it before its members' names.
func docOwner(t *types.Type) string { return strings.ReplaceAll(t.Definition().FullName(), "+", ".") }

// docName is a type as they spell it for a parameter.
func docName(t *types.Type) string {
	name := strings.ReplaceAll(t.FullName(), "+", ".")
	switch {
	case t.IsParam():
		return fmt.Sprint("`", t.ParamIndex())
	case t.Elem() != nil:
		return docName(t.Elem()) + map[types.Kind]string{types.ByRef: "@", types.Pointer: "*", types.Vector: "[]"}[t.Kind()]
	case t.IsGeneric():
		name, _, _ = strings.Cut(name, "`")
		return name + "{" + docNames(t.Args()) + "}"
	}
	return name
}

func docNames(all []*types.Type) string {
	var spelled []string
	for _, t := range all {
		spelled = append(spelled, docName(t))
	}
	return strings.Join(spelled, ",")
}

func docMethod(m *types.Method) string {
	name := docOwner(m.Owner()) + "." + strings.ReplaceAll(m.Name(), ".", "#")
	if params := m.Typical().Signature().Params; len(params) > 0 {
		name += "(" + docNames(params) + ")"
	}
	return name
}

// oneLine keeps text from leaving a comment.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }), " ")
}

// wrap returns paragraphs, which zeros part, as the lines of a comment.
func wrap(prefix, text string) string {
	const width = 110
	var paragraphs []string
	for _, paragraph := range strings.Split(text, "\x00") {
		var lines []string
		for _, word := range strings.Fields(oneLine(paragraph)) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
				lines[last] += " " + word
			} else {
				lines = append(lines, prefix+word)
			}
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n")+"\n")
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "\n" }), strings.TrimRight(prefix, " ")+"\n")
}

// comment begins a declaration with a sentence of ours, and the documentation of an ID.
func (g *generator) comment(sentence, id string) { g.printf("\n%s", wrap("// ", sentence+g.docs[id])) }
