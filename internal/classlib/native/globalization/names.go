package globalization

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A namer names the parts of locales in one language.
type namer struct {
	facts facts
	// isPartial is set once a code has had to stand for a name.
	isPartial bool
}

// inLanguage returns some name in the language of a locale, or in English if that lacks a part of it.
func inLanguage(user identifier, describe func(*namer) string) string {
	if name, ok := user.nearest(); ok {
		n := namer{facts: inherit(name, nameDetails.line)}
		if text := describe(&n); !n.isPartial {
			return text
		}
	}
	return describe(&namer{facts: inherit("en", nameDetails.line)})
}

func (n *namer) name(key, code string) string {
	name := n.facts.get(key)
	n.isPartial = n.isPartial || name == ""
	return cmp.Or(name, code)
}

func (n *namer) language(id identifier) string {
	code := cmp.Or(id.language, undetermined)
	if n.facts.get("l"+code) == "" {
		code = cmp.Or(n.facts.get("a"+code), code)
	}
	return n.name("l"+code, id.language)
}

func (n *namer) region(id identifier) string {
	if id.region == "" {
		return ""
	}
	return n.name("r"+id.region, id.region)
}

// locale gives the language, and then the other parts in brackets.
func (n *namer) locale(id identifier) string {
	var parts []string
	if id.script != "" {
		parts = append(parts, n.name("s"+id.script, id.script))
	}
	if id.region != "" {
		parts = append(parts, n.region(id))
	}
	if variants := strings.Join(id.variants, "_"); variants != "" {
		parts = append(parts, n.name("v"+variants, variants))
	}
	for _, key := range slices.Sorted(maps.Keys(id.keywords)) {
		value := id.keywords[key]
		if key == "timezone" {
			panic(vm.Unsupported("the display name of a culture with the keyword 'tz'"))
		}
		parts = append(parts, n.name("k"+key, key)+"="+n.name("k"+key+"."+value, value))
	}
	if len(parts) == 0 {
		return n.language(id)
	}
	pattern := cmp.Or(n.facts.get("pattern"), "{0} ({1})")
	separator := strings.NewReplacer("{0}", "", "{1}", "").Replace(cmp.Or(n.facts.get("separator"), "{0}, {1}"))
	inner := strings.NewReplacer("(", "[", ")", "]")
	if strings.Contains(pattern, "（") {
		inner = strings.NewReplacer("（", "［", "）", "］")
	}
	return strings.NewReplacer("{0}", n.language(id), "{1}", inner.Replace(strings.Join(parts, separator))).Replace(pattern)
}
