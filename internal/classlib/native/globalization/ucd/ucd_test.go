package ucd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

var database = ucd.Open()

func units(text string) []uint16 { return ucd.AppendUTF16(nil, []rune(text)...) }

func TestNormalForms(t *testing.T) {
	for _, test := range []struct {
		form       ucd.Form
		text, want string
	}{
		{ucd.NFC, "cafe\u0301s", "caf\u00E9s"},
		{ucd.NFD, "caf\u00E9s", "cafe\u0301s"},
		{ucd.NFD, "q\u0307\u0323", "q\u0323\u0307"},
		{ucd.NFC, "\u212B", "\u00C5"},
		{ucd.NFC, "\u1112\u1161\u11AB", "\uD55C"},
		{ucd.NFD, "\uD55C", "\u1112\u1161\u11AB"},
		{ucd.NFC, "\uFB01", "\uFB01"},
		{ucd.NFKC, "\uFB01\u0301", "f\u00ED"},
		{ucd.NFKD, "\U0001D400\u00B2", "A2"},
	} {
		got := string(ucd.Runes(database.AppendNormal(nil, test.form, units(test.text))))
		if got != test.want {
			t.Errorf("%+q gives %+q, want %+q", test.text, got, test.want)
		}
		if test.text != test.want && database.IsSurelyNormal(test.form, units(test.text)) {
			t.Errorf("%+q passes the quick check", test.text)
		}
	}
}

func TestCaseMappings(t *testing.T) {
	for lower, upper := range map[rune]rune{'a': 'A', 'ж': 'Ж', 'ß': 'ß', '\U00010428': '\U00010400'} {
		if database.Upper(lower) != upper || database.Lower(upper) != lower {
			t.Errorf("%U and %U give %U and %U", lower, upper, database.Upper(lower), database.Lower(upper))
		}
	}
}

func TestClusters(t *testing.T) {
	want := []string{"e\u0301", "\r", "\n", "🇩🇪", "🇫🇷", "👩\u200D🔬", "\u1112\u1161\u11AB", "\u0915\u094D\u0937", "z"}
	text := units(strings.Join(want, ""))
	clusters := database.Clusters(text)
	var got []string
	for start := 0; start < len(text); {
		end := clusters.Next(start)
		got = append(got, string(ucd.Runes(text[start:end])))
		start = end
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+q, want %+q", got, want)
	}
}

func TestLoneSurrogatesSurvive(t *testing.T) {
	text := []uint16{0xDC00, 0xD83D, 0xDE00, 0xD800}
	runes := ucd.Runes(text)
	if !slices.Equal(runes, []rune{0xDC00, 0x1F600, 0xD800}) || !slices.Equal(ucd.AppendUTF16(nil, runes...), text) {
		t.Errorf("%x decodes to %x", text, runes)
	}
}
