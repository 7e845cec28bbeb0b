package globalization

import (
	"slices"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/platform/globalization/idna"
	"github.com/vitro/vitro/internal/platform/globalization/ucd"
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
		"IsNormalized": binding.Func3(func(_ call, form normalizationForm, text chars, length int32) int32 {
			normal, ok := normalize(form, text.Slice(length))
			if !ok {
				return -1
			}
			return int32(platform.BoolOf(slices.Equal(normal, text.Slice(length))))
		}),
		"NormalizeString": binding.Func5(func(_ call, form normalizationForm, text chars, length int32, to chars, room int32) int32 {
			normal, ok := normalize(form, text.Slice(length))
			if !ok {
				return -1
			}
			copy(to.Slice(room), normal)
			return int32(len(normal))
		}),
		"ToAscii":   convertDomain(idna.Profile.ToASCII),
		"ToUnicode": convertDomain(idna.Profile.ToUnicode),
	}
}

// normalize reports whether the form is known.
func normalize(name normalizationForm, text []uint16) (normal []uint16, ok bool) {
	form, ok := forms[name]
	if !ok || characters().IsSurelyNormal(form, text) {
		return text, ok
	}
	runes := characters().Normalize(make([]rune, 0, len(text)), form, ucd.Runes(text)...)
	return ucd.AppendUTF16(make([]uint16, 0, len(runes)), runes...), true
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
		database, source, result := characters(), text.Slice(min(length, room)), to.Slice(room)[:0]
		for at := 0; at < len(source); {
			var r rune
			r, at = ucd.Decode(source, at)
			result = ucd.AppendUTF16(result, c.apply(database, r, toUpper != 0))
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
