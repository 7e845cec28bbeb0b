package bindgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// names maps the Go names of one scope to what has them.
type names map[string]string

// with returns a copy in which one more is taken.
func (n names) with(name string) names {
	copied := maps.Clone(n)
	copied[name] = "a field"
	return copied
}

// claim returns the first of some names that is free, or is the claimant's already. Failing that, it numbers the last.
func (n names) claim(claimant string, choices ...string) string {
	for i := 0; ; i++ {
		name := choices[min(i, len(choices)-1)]
		if i >= len(choices) {
			name = fmt.Sprint(name, i-len(choices)+2)
		}
		if holder, isTaken := n[name]; !isTaken || holder == claimant {
			n[name] = claimant
			return name
		}
	}
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// exported joins the words of a name, each with a capital.
func exported(name string) string {
	var joined []rune
	spelledOut := strings.NewReplacer("[]", " Array ", "?", " Nullable ").Replace(name)
	for _, word := range strings.FieldsFunc(spelledOut, func(r rune) bool { return !isWordPart(r) }) {
		letters := []rune(word)
		joined = append(append(joined, unicode.ToUpper(letters[0])), letters[1:]...)
	}
	if len(joined) == 0 || !unicode.IsUpper(joined[0]) {
		return "X" + string(joined)
	}
	return string(joined)
}

// identifier drops what Go does not allow in one.
func identifier(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isWordPart(r) }), "")
	if name == "" || name == "_" || unicode.IsDigit([]rune(name)[0]) {
		return "p" + name
	}
	return name
}

var (
	reserved = strings.Fields(`break case chan const continue default defer else fallthrough for func go goto if import
		interface map package range return select struct switch type var`)
	// used is what the bodies of wrappers name.
	used = strings.Fields(`ctx rt o result err vitro vitroMethods context time nil any error bool string byte rune int uint
		uintptr int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64`)
)

// parameter returns a name that hides nothing.
func (g *generator) parameter(name string) string {
	name = identifier(name)
	if slices.Contains(reserved, name) || slices.Contains(used, name) || g.names[name] != "" {
		return name + "Arg"
	}
	return name
}
