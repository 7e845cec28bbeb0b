package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/sourcemap"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// Suppressions name findings to pass over.
type Suppressions []suppression

type suppression struct {
	kind    Kind
	methods lookup.Matcher
}

const everyKind Kind = "*"

// ParseSuppressions reads a "KIND METHOD" from each line. An error begins with the number of its line.
func ParseSuppressions(text string, finder lookup.Finder) (all Suppressions, err error) {
	for index, line := range sourcemap.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		s := suppression{kind: Kind(words[0])}
		switch {
		case cures[s.kind] == "" && s.kind != everyKind:
			err = fmt.Errorf("there is no kind %q; the kinds are * and %s", s.kind, strings.Trim(fmt.Sprint(Kinds()), "[]"))
		case len(words) == 1:
			err = fmt.Errorf("%s needs a method after it, such as Parser::Read*", s.kind)
		default:
			s.methods, err = finder.Matcher(strings.Join(words[1:], " "))
		}
		if err != nil {
			return nil, fmt.Errorf("%d: %w", index+1, err)
		}
		all = append(all, s)
	}
	return all, nil
}

func (all Suppressions) cover(kind Kind, frames []vm.Frame) bool {
	for _, s := range all {
		matches := func(f vm.Frame) bool { return s.methods.MatchesAnywhere(f.Method) }
		if (s.kind == kind || s.kind == everyKind) && slices.ContainsFunc(frames, matches) {
			return true
		}
	}
	return false
}
