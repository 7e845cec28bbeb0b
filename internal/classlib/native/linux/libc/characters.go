package libc

import (
	"unicode"
)

// characterFunctions has the tests return the bit that GNU's library has for each class.
func characterFunctions() table {
	all := table{}
	isAlnum := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	isGraph := func(r rune) bool { return r != ' ' && unicode.IsPrint(r) }
	for name, class := range map[string]struct {
		bit   int
		holds func(rune) bool
	}{
		"isblank":  {0x1, func(r rune) bool { return r == ' ' || r == '\t' }},
		"iscntrl":  {0x2, unicode.IsControl},
		"ispunct":  {0x4, func(r rune) bool { return isGraph(r) && !isAlnum(r) }},
		"isalnum":  {0x8, isAlnum},
		"isupper":  {0x100, unicode.IsUpper},
		"islower":  {0x200, unicode.IsLower},
		"isalpha":  {0x400, unicode.IsLetter},
		"isdigit":  {0x800, unicode.IsDigit},
		"isxdigit": {0x1000, func(r rune) bool { return digitOf(string(r), 0) < 16 }},
		"isspace":  {0x2000, unicode.IsSpace},
		"isprint":  {0x4000, unicode.IsPrint}, "isgraph": {0x8000, isGraph},
	} {
		all[name] = func(c call) int {
			return class.bit * fromBool(c.mode(0) <= unicode.MaxASCII && class.holds(rune(c.int(0))))
		}
	}
	for name, change := range map[string]func(rune) rune{"toupper": unicode.ToUpper, "tolower": unicode.ToLower} {
		all[name] = func(c call) int {
			if c.mode(0) > unicode.MaxASCII {
				return c.int(0)
			}
			return int(change(rune(c.int(0))))
		}
	}
	return all
}
