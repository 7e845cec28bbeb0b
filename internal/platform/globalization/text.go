package globalization

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/platform"
)

var forms = map[int32]norm.Form{1: norm.NFC, 2: norm.NFD, 5: norm.NFKC, 6: norm.NFKD}

// Outside Turkish, .NET keeps the dotless i, the dotted I and the long s from turning into plain letters.
const (
	keptByOrdinal   = "ıſ"
	keptByInvariant = "ıſİ"
)

func textFunctions() table {
	return table{
		"ChangeCase":          changeCase(nil, ""),
		"ChangeCaseInvariant": changeCase(nil, keptByInvariant),
		"ChangeCaseTurkish":   changeCase(unicode.TurkishCase, ""),
		"InitOrdinalCasingPage": binding.Proc2(func(_ call, page int32, to chars) {
			const pageSize = 256
			for i := range rune(pageSize) {
				to.Slice(pageSize)[i] = uint16(recase(page*pageSize+i, nil, keptByOrdinal, true))
			}
		}),
		"IsNormalized": binding.Func3(func(_ call, form int32, text chars, length int32) platform.Bool {
			return platform.BoolOf(forms[form].IsNormalString(decode(text, length)))
		}),
		"NormalizeString": binding.Func5(func(_ call, form int32, text chars, length int32, to chars, room int32) int32 {
			return encode(to, room, forms[form].String(decode(text, length)))
		}),
		"ToAscii":   convertDomain((*idna.Profile).ToASCII),
		"ToUnicode": convertDomain((*idna.Profile).ToUnicode),
	}
}

func recase(r rune, special unicode.SpecialCase, kept string, toUpper bool) rune {
	switch {
	case strings.ContainsRune(kept, r):
		return r
	case toUpper:
		return special.ToUpper(r)
	}
	return special.ToLower(r)
}

// changeCase maps letters one for one, so the length never changes.
func changeCase(special unicode.SpecialCase, kept string) binding.Function[call] {
	return binding.Proc5(func(_ call, text chars, length int32, to chars, _ int32, toUpper platform.Bool) {
		source, result := text.Slice(length), to.Slice(length)
		for i := 0; i < len(source); i++ {
			if i+1 < len(source) && utf16.DecodeRune(rune(source[i]), rune(source[i+1])) != unicode.ReplacementChar {
				high, low := utf16.EncodeRune(recase(utf16.DecodeRune(rune(source[i]), rune(source[i+1])), special, kept, toUpper != 0))
				result[i], result[i+1] = uint16(high), uint16(low)
				i++
			} else {
				result[i] = uint16(recase(rune(source[i]), special, kept, toUpper != 0))
			}
		}
	})
}

func convertDomain(convert func(*idna.Profile, string) (string, error)) binding.Function[call] {
	return binding.Func5(func(_ call, flags uint32, name chars, length int32, to chars, room int32) int32 {
		const onlyHostCharacters = 2
		profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(flags&onlyHostCharacters != 0), idna.CheckHyphens(false), idna.VerifyDNSLength(true))
		text, hasRoot := strings.CutSuffix(decode(name, length), ".")
		converted, err := convert(profile, text)
		if err != nil {
			return 0
		}
		return encode(to, room, converted+strings.Repeat(".", int(platform.BoolOf(hasRoot))))
	})
}
