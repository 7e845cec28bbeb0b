package globalization

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An identifier is the name of a locale, in its parts.
type identifier struct {
	language, script, region string
	variants                 []string
	// keywords are those after the @ of ICU's own form, which a BCP 47 extension is turned into.
	keywords map[string]string
}

// undetermined is the code for no language.
const undetermined = "und"

// parseIdentifier reads a name in ICU's form or in that of BCP 47, and gives each part its usual case. It reports whether
// ICU accepts it.
func parseIdentifier(name string) (id identifier, ok bool) {
	const longestLanguage = 11
	if strings.ContainsFunc(name, func(r rune) bool { return r > 0x7F || r == '/' }) {
		return id, false
	}
	name, keywords, hasKeywords := strings.Cut(name, "@")
	id.keywords = map[string]string{}
	for each := range strings.SplitSeq(keywords, ";") {
		if key, value, _ := strings.Cut(each, "="); value != "" {
			id.keywords[strings.ToLower(key)] = value
		}
	}
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(name, "_", "-")), "-")
	if start := slices.IndexFunc(parts, isSingleton); start >= 0 && !hasKeywords {
		if hasExtensions := id.readExtensions(parts[start:]); hasExtensions {
			parts = parts[:start]
		}
	}
	id.readBase(parts)
	return id, len(id.language) <= longestLanguage
}

func isSingleton(part string) bool { return len(part) == 1 }

func isLetters(part string) bool { return strings.Trim(part, "abcdefghijklmnopqrstuvwxyz") == "" }

func (id *identifier) readBase(parts []string) {
	if len(parts) == 0 {
		return
	}
	id.language = twoLetters(parts[0], longLanguageCode)
	parts = parts[1:]
	if (id.language == undetermined || id.language == "root") && len(parts) == 0 {
		id.language = ""
	}
	if len(parts) > 0 && len(parts[0]) == 4 && isLetters(parts[0]) {
		id.script = strings.ToUpper(parts[0][:1]) + parts[0][1:]
		parts = parts[1:]
	}
	if len(parts) > 0 && (len(parts[0]) == 2 || len(parts[0]) == 3 || parts[0] == "") {
		id.region = twoLetters(strings.ToUpper(parts[0]), longRegionCode)
		parts = parts[1:]
	}
	for i, variant := range parts {
		id.variants = slices.Insert(id.variants, i, strings.ToUpper(variant))
	}
}

// readExtensions reports whether there was one that is well formed. It stops at the first that is not.
func (id *identifier) readExtensions(parts []string) (ok bool) {
	const private, unicode = "x", "u"
	for len(parts) > 0 {
		singleton, content := parts[0], parts[1:]
		if end := slices.IndexFunc(content, isSingleton); end >= 0 && singleton != private {
			content = content[:end]
		}
		if len(content) == 0 {
			break
		}
		if singleton == unicode {
			id.readUnicodeExtension(content)
		} else {
			id.keywords[singleton] = strings.Join(content, "-")
		}
		parts = parts[1+len(content):]
		ok = true
	}
	return ok
}

// longKeys and longValues are ICU's names for the keys and values of the Unicode extension, where those differ.
var (
	longKeys = map[string]string{
		"ca": "calendar", "co": "collation", "cu": "currency", "hc": "hours", "ka": "colalternate", "kb": "colbackwards",
		"kc": "colcaselevel", "kf": "colcasefirst", "kh": "colhiraganaquaternary", "kk": "colnormalization", "kn": "colnumeric",
		"kr": "colreorder", "ks": "colstrength", "ms": "measure", "nu": "numbers", "tz": "timezone", "vt": "variabletop",
	}
	longValues = map[string]string{
		"": "yes", "true": "yes", "false": "no", "dict": "dictionary", "phonebk": "phonebook", "trad": "traditional",
		"gb2312": "gb2312han", "gregory": "gregorian", "ethioaa": "ethiopic-amete-alem", "noignore": "non-ignorable",
		"level1": "primary", "level2": "secondary", "level3": "tertiary", "level4": "quaternary", "identic": "identical",
		"traditio": "traditional", "uksystem": "imperial", "islamicc": "islamic-civil",
	}
)

func (id *identifier) readUnicodeExtension(parts []string) {
	isKey := func(part string) bool { return len(part) == 2 }
	for len(parts) > 0 {
		key := "attribute"
		if isKey(parts[0]) {
			key = cmp.Or(longKeys[parts[0]], parts[0])
			parts = parts[1:]
		}
		end := slices.IndexFunc(parts, isKey)
		if end < 0 {
			end = len(parts)
		}
		value := strings.Join(parts[:end], "-")
		parts = parts[end:]
		if key == "va" && value == "posix" {
			id.variants = []string{"POSIX"}
		} else if id.keywords[key] == "" {
			id.keywords[key] = cmp.Or(longValues[value], value)
		}
	}
}

// base returns the name without keywords. A variant that follows no region has an empty part before it.
func (id identifier) base() string {
	name := id.language
	if id.script != "" {
		name += "-" + id.script
	}
	if id.region != "" || len(id.variants) > 0 {
		name += "-" + id.region
	}
	return strings.Join(append([]string{name}, id.variants...), "-")
}

func (id identifier) String() string {
	var keywords []string
	for _, key := range slices.Sorted(maps.Keys(id.keywords)) {
		keywords = append(keywords, key+"="+id.keywords[key])
	}
	if len(keywords) == 0 {
		return id.base()
	}
	return id.base() + "@" + strings.Join(keywords, ";")
}

// formerLanguages have the three letters of the code that replaced them.
var formerLanguages = []string{"in", "iw", "ji", "jw", "sh"}

// twoLetters returns the short code of a language or region that has one.
func twoLetters(code string, kind textKind) string {
	// Most codes of three are those of recorded languages, or of regions by number.
	if len(code) != 3 || isRecorded(code) || isRecorded("-"+code) {
		return code
	}
	field := "\t" + kind.key() + "=" + code
	rest := localeData
	for {
		before, after, ok := strings.Cut(rest, field)
		if !ok {
			return code
		}
		name, _, _ := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], "\t")
		name = strings.TrimLeft(name, "+-")
		if len(name) == 2 && !slices.Contains(formerLanguages, name) {
			return name
		}
		rest = after
	}
}
