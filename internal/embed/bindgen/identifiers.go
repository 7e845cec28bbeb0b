package bindgen

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// names maps the Go names of one scope to what has them.
type names map[string]string

// longestName bounds every name.
const longestName = 80

// shortened cuts a name that is too long before a word, and ends it with a checksum, so that it depends on no other name.
func shortened(name string) string {
	const digits = 4
	letters := []rune(name)
	if len(letters) <= longestName {
		return name
	}
	end := longestName - digits - len("_")
	for end > longestName/2 && !unicode.IsUpper(letters[end]) {
		end--
	}
	return fmt.Sprintf("%s_%04x", string(letters[:end]), uint16(crc32.ChecksumIEEE([]byte(name))))
}

// claim returns the first of some names that is free, or is the claimant's already. Failing that, it numbers the last.
func (n names) claim(claimant string, choices ...string) string {
	for i := 0; ; i++ {
		name := choices[min(i, len(choices)-1)]
		if i >= len(choices) {
			name = fmt.Sprint(name, i-len(choices)+2)
		}
		name = shortened(name)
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
	used = strings.Fields(`ctx rt o result err vitro vitroMethods vitroOption context io iter time new nil any error bool string byte
		rune int uint uintptr int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64`)
)

// parameter returns a name that hides nothing.
func (g *generator) parameter(name string) string {
	name = identifier(name)
	if slices.Contains(reserved, name) || slices.Contains(used, name) || g.names[name] != "" {
		return name + "Arg"
	}
	return name
}

// typeWord is a type's name without its namespaces, for use in another name.
func typeWord(t *types.Type) (word string) {
	for _, part := range strings.FieldsFunc(lookup.Spell(t), func(r rune) bool { return strings.ContainsRune("<>, ", r) }) {
		word += exported(part[strings.LastIndexByte(part, '.')+1:])
	}
	return word
}
