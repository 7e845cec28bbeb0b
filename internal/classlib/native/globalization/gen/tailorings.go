package main

import (
	"cmp"
	"encoding/xml"
	"log"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type collationFile struct {
	Default    string `xml:"collations>defaultCollation"`
	Collations []struct {
		Type  string `xml:"type,attr"`
		Alt   string `xml:"alt,attr"`
		Draft string `xml:"draft,attr"`
		Rules string `xml:"cr"`
	} `xml:"collations>collation"`
}

type supplementalFile struct {
	Parents []struct {
		Component string `xml:"component,attr"`
		Each      []struct {
			Parent  string `xml:"parent,attr"`
			Locales string `xml:"locales,attr"`
		} `xml:"parentLocale"`
	} `xml:"parentLocales"`
	Likely []struct {
		From string `xml:"from,attr"`
		To   string `xml:"to,attr"`
	} `xml:"likelySubtags>likelySubtag"`
}

func readXML[T any](path string) (content T) {
	check(xml.Unmarshal([]byte(read(path)), &content))
	return content
}

func hyphenated(locale string) string { return strings.ReplaceAll(locale, "_", "-") }

// tailorings writes tailorings.txt, whose form package collation describes.
func (s source) tailorings() []byte {
	known := read("locales.txt")
	lines := map[string]string{}
	for _, path := range must(filepath.Glob(s.cldr("collation/*.xml"))) {
		locale := hyphenated(strings.TrimSuffix(filepath.Base(path), ".xml"))
		if locale == "root" {
			locale = ""
		}
		if strings.Contains(known, "\n"+locale+"\t") {
			addCollations(lines, locale, readXML[collationFile](path))
		}
	}
	s.addParents(lines)
	// A key is found by reading from the start, so the long lines go last.
	const long = 1000
	text := s.credit()
	for _, isLong := range []bool{false, true} {
		for _, key := range slices.Sorted(maps.Keys(lines)) {
			if (len(lines[key]) > long) == isLong {
				text += key + "\t" + lines[key] + "\n"
			}
		}
	}
	return []byte(text)
}

func addCollations(lines map[string]string, locale string, file collationFile) {
	if file.Default != "" {
		lines[locale+"@"] = file.Default
	}
	for _, each := range file.Collations {
		key := locale + "@" + each.Type
		_, exists := lines[key]
		// ICU takes the short form of the Chinese orders, and nothing that is still a draft.
		isWanted := each.Alt == "short" || each.Alt == "" && !exists
		if isWanted && each.Draft != "unconfirmed" && each.Draft != "provisional" {
			lines[key] = compact(each.Rules)
		}
	}
}

func (s source) addParents(lines map[string]string) {
	// ICU knows these former codes, and has Norwegian's order under its common name.
	maps.Copy(lines, map[string]string{"ars": "ar", "iw": "he", "mo": "ro", "nb": "no", "nn": "no", "sh": "sr-Latn"})
	hasOwn := map[string]bool{}
	for key := range lines {
		locale, _, _ := strings.Cut(key, "@")
		hasOwn[locale] = true
	}
	for _, each := range readXML[supplementalFile](s.cldr("supplemental/likelySubtags.xml")).Likely {
		from := strings.Split(each.From, "_")
		to := strings.Split(each.To, "_")
		if withScript := to[0] + "-" + to[1]; len(from) == 2 && from[0] == to[0] && from[1] == to[2] && hasOwn[withScript] {
			lines[hyphenated(each.From)] = withScript
		}
	}
	for _, group := range readXML[supplementalFile](s.cldr("supplemental/supplementalData.xml")).Parents {
		if group.Component != "collations" {
			continue
		}
		for _, each := range group.Each {
			delete(lines, hyphenated(each.Parent))
			for locale := range strings.FieldsSeq(each.Locales) {
				lines[hyphenated(locale)] = hyphenated(each.Parent)
			}
		}
	}
}

var (
	escape = regexp.MustCompile(`\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}|\\\\`)
	// A token is a comment, white space, quoted text, an escaped character, a setting or any other character.
	token = regexp.MustCompile(`#.*|[\s\x{200E}\x{200F}]+|'[^']*'|\\.|\[(?:[^][]|\[[^]]*\])*\]|.`)
)

// compact leaves out what does not bear on the order, and writes characters as themselves.
func compact(rules string) string {
	var out strings.Builder
	rules = escape.ReplaceAllStringFunc(rules, func(each string) string {
		if each == `\\` {
			return `\`
		}
		return string(hexadecimal(each[2:]))
	})
	for _, each := range token.FindAllString(rules, -1) {
		name, value, _ := strings.Cut(strings.TrimSuffix(each, "]"), " ")
		switch {
		case each[0] == '#' || strings.Trim(each, " \t\r\n\u200E\u200F") == "" || name == "[optimize":
		case name == "[import":
			locale, kind, _ := strings.Cut(strings.TrimPrefix(value, "und"), "-u-co-")
			out.WriteString("[import " + locale + "@" + cmp.Or(strings.Replace(kind, "phonebk", "phonebook", 1), "standard") + "]")
		case name == "[suppressContractions":
			out.WriteString(name + " " + strings.ReplaceAll(value, " ", "") + "]")
		default:
			out.WriteString(each)
		}
	}
	if strings.Contains(out.String(), "\n") {
		log.Fatalf("the rules %.40q quote the end of a line", out.String())
	}
	return out.String()
}
