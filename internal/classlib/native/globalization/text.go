package globalization

import (
	"slices"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/globalization/idna"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// A normalizationForm is a NormalizationForm.
type normalizationForm int32

var forms = map[normalizationForm]ucd.Form{1: ucd.NFC, 2: ucd.NFD, 5: ucd.NFKC, 6: ucd.NFKD}

// A casing is the ways in which .NET departs from Unicode's simple case mappings.
type casing uint8

const (
	usualCasing casing = iota
	// invariantCasing keeps the dotless i, the dotted I and the long s from turning into plain letters.
	invariantCasing
	turkishCasing
)

func textFunctions() table {
	return table{
		"ChangeCase":          changeCase(usualCasing),
		"ChangeCaseInvariant": changeCase(invariantCasing),
		"ChangeCaseTurkish":   changeCase(turkishCasing),
		"InitOrdinalCasingPage": binding.Proc2(func(_ call, page int32, to chars) {
			const pageSize = 256
			for i := range rune(pageSize) {
				to.Slice(pageSize)[i] = uint16(invariantCasing.apply(characters(), page*pageSize+i, true))
			}
		}),
		"IsNormalized":    binding.Func3(isNormalized),
		"NormalizeString": binding.Func5(normalize),
		"ToAscii":         convertDomain(idna.Profile.ToASCII),
		"ToUnicode":       convertDomain(idna.Profile.ToUnicode),
	}
}

// unknownForm is the result for a form that there is not.
const unknownForm = -1

func isNormalized(_ call, name normalizationForm, start chars, length int32) platform.Bool {
	form, ok := forms[name]
	if !ok {
		return unknownForm
	}
	text := start.Slice(length)
	if characters().IsSurelyNormal(form, text) {
		return 1
	}
	normal := characters().AppendNormal(nil, form, text)
	return platform.BoolOf(slices.Equal(normal, text))
}

// normalize returns the length of the whole result, and writes as much as fits.
func normalize(_ call, name normalizationForm, text chars, length int32, to chars, room int32) int32 {
	form, ok := forms[name]
	if !ok {
		return unknownForm
	}
	buffer := to.Slice(room)
	normal := characters().AppendNormal(buffer[:0:room], form, text.Slice(length))
	copy(buffer, normal)
	return int32(len(normal))
}

func (c casing) apply(database *ucd.Database, r rune, toUpper bool) rune {
	switch {
	case c == invariantCasing && (r == 'ı' || r == 'İ' || r == 'ſ'):
		return r
	case c == turkishCasing && toUpper && r == 'i':
		return 'İ'
	case c == turkishCasing && !toUpper && r == 'I':
		return 'ı'
	case toUpper:
		return database.Upper(r)
	}
	return database.Lower(r)
}

// changeCase maps letters one for one, and within their plane, so the length never changes.
func changeCase(c casing) binding.Function[call] {
	return binding.Proc5(func(_ call, text chars, length int32, to chars, room int32, toUpper platform.Bool) {
		database := characters()
		source := text.Slice(min(length, room))
		result := to.Slice(room)
		distances := database.CaseDistances(toUpper != 0)
		for at := 0; at < len(source); at++ {
			r := rune(source[at])
			if !utf16.IsSurrogate(r) && (c == usualCasing || r > 'ſ') {
				result[at] = uint16(r + distances.Get(r))
				continue
			}
			r, _ = ucd.Decode(source, at)
			at = len(ucd.AppendUTF16(result[:at], c.apply(database, r, toUpper != 0))) - 1
		}
	})
}

// domainFlags are the properties of an IdnMapping. AllowUnassigned has no meaning in UTS #46.
type domainFlags uint32

const useStd3ASCIIRules domainFlags = 2

// convertDomain binds a function that returns the length of the result, or zero for a name that is not valid.
func convertDomain(convert func(idna.Profile, []rune) ([]rune, bool)) binding.Function[call] {
	return binding.Func5(func(_ call, flags domainFlags, name chars, length int32, to chars, room int32) int32 {
		profile := idna.Profile{Characters: characters(), OnlyHostCharacters: flags&useStd3ASCIIRules != 0}
		converted, ok := convert(profile, ucd.Runes(name.Slice(length)))
		if !ok {
			return 0
		}
		return encode(to, room, string(converted))
	})
}
