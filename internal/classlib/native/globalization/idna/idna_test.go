package idna_test

import (
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/classlib/native/globalization/idna"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

var profile = idna.Profile{Characters: ucd.Open()}

func TestConvertsBothWays(t *testing.T) {
	for _, test := range []struct{ given, ascii, unicode string }{
		{"Shop.TEST.", "shop.test.", "shop.test."},
		{"Bücher.test", "xn--bcher-kva.test", "bücher.test"},
		{"bu\u0308cher\u3002test", "xn--bcher-kva.test", "bücher.test"},
		{"faß.test", "xn--fa-hia.test", "faß.test"},
		{"日本語.test", "xn--wgv71a119e.test", "日本語.test"},
	} {
		if got, ok := profile.ToASCII([]rune(test.given)); !ok || string(got) != test.ascii {
			t.Errorf("%s encodes to %q, %t; want %q", test.given, string(got), ok, test.ascii)
		}
		if got, ok := profile.ToUnicode([]rune(test.ascii)); !ok || string(got) != test.unicode {
			t.Errorf("%s decodes to %q, %t; want %q", test.ascii, string(got), ok, test.unicode)
		}
	}
}

func TestRefusesInvalidNames(t *testing.T) {
	for reason, name := range map[string]string{
		"no name":                 "",
		"an empty label":          "a..test",
		"a leading hyphen":        "-a.test",
		"a leading mark":          "\u0301a.test",
		"a joiner with no virama": "a\u200Db.test",
		"a long label":            strings.Repeat("a", 64),
		"a long name":             strings.Repeat("a.", 127) + "a",
		"encoded ASCII":           "xn--abc-.test",
	} {
		if got, ok := profile.ToASCII([]rune(name)); ok {
			t.Errorf("%s gives %q", reason, string(got))
		}
	}
}

func TestOnlyHostCharacters(t *testing.T) {
	strict := profile
	strict.OnlyHostCharacters = true
	_, isUsuallyValid := profile.ToASCII([]rune("a_b"))
	_, isStrictlyValid := strict.ToASCII([]rune("a_b"))
	if !isUsuallyValid || isStrictlyValid {
		t.Errorf("an underscore is valid: %t as a rule, %t for a host", isUsuallyValid, isStrictlyValid)
	}
}
