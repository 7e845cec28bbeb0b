package collation

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

var root = Open(ucd.Open())

func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func collatorOf(t testing.TB, rules string) *Collator {
	order, err := root.Tailor(rules, "")
	if err != nil {
		t.Fatal(err)
	}
	return order.Collator(order.Defaults)
}

func TestRulesOrderText(t *testing.T) {
	for rules, ascending := range map[string]string{
		"":                              "_ - 1 a A á Á ab b ß st α я 一",
		"&z<ch<<<Ch<<<CH":               "c ci z zz ch Ch CH cha cḥa α",
		"&[before 1]b<x&[before 2]c<<y": "a az x b y c C",
		"&[before 3]a<<<x":              "x a A xb ab",
		"&ae<<ä&t<<<þ/h":                "ae ä af th þ ti",
		"&a<<<a|'-'":                    "-a a aa a- aA",
		"&a<*x-z":                       "a x y z b",
		"[backwards 2]":                 "cote côte coté côté",
		"[caseFirst upper]":             "A a B b",
		"[reorder Cyrl others digit]":   "_ я a α 1",
		"[numericOrdering on]":          "0 00a 1 9 10 75 10234 1042490 99999999 100000000 a",
		"[alternate shifted]":           "a-a ab a-c",
		"[suppressContractions [и]]":    "и й ия",
		"[normalization on]&z<ă":        "a z ă a\u0323\u0306 ăa",
		"[import de@phonebook]&[last regular]<丁": "ae ä af 丁 一",
	} {
		c := collatorOf(t, rules)
		words := strings.Fields(ascending)
		for i := range len(words) - 1 {
			a := units(words[i])
			b := units(words[i+1])
			if c.Compare(a, b) != -1 || c.Compare(b, a) != 1 || bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b)) != -1 {
				t.Errorf("under %q, %s does not sort before %s", rules, words[i], words[i+1])
			}
		}
	}
}

// Every tailoring must build, and its keys must sort the characters of its own rules as it compares them.
func TestKeysAgreeWithComparison(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for line := range strings.Lines(ruleData) {
		key, rules, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if _, kind, _ := strings.Cut(key, "@"); kind == "" {
			continue
		}
		c := collatorOf(t, rules)
		alphabet := []rune(rules + "aAb ")
		word := func() []uint16 {
			start := random.IntN(len(alphabet))
			return units(string(alphabet[start:min(start+random.IntN(5), len(alphabet))]))
		}
		for range 200 {
			a := word()
			b := word()
			got := c.Compare(a, b)
			want := bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b))
			if got != want {
				t.Errorf("%s: %x against %x gives %d, and their keys %d", key, a, b, got, want)
			}
		}
	}
}

// These would take many minutes if any step were quadratic.
func TestLongTextsTakeLinearTime(t *testing.T) {
	const count = 400_000
	c := collatorOf(t, "[normalization on]")
	letters := units(strings.Repeat("a", count))
	pattern := append(slices.Clone(letters[:count/2]), 'b')
	if match, ok := c.Find(append(letters, 'b'), pattern, Anywhere); !ok || match != (Match{count / 2, count + 1}) {
		t.Errorf("found %v, %t", match, ok)
	}
	if _, ok := c.FindLast(units(strings.Repeat("🇩🇪", count/4)), units("🇪🇩")); ok {
		t.Error("found a flag across two others")
	}
	vowels := units(strings.Repeat("\u0F71", count))
	if c.Compare(append(slices.Clone(vowels), 'a'), append(vowels, 'b')) != -1 {
		t.Error("a long run of marks hides what follows it")
	}
}

func BenchmarkCompare(b *testing.B) {
	c := collatorOf(b, "")
	left := units("Customers/céanBer")
	right := units("Customers/céanEl")
	for b.Loop() {
		c.Compare(left, right)
	}
}

func BenchmarkTailor(b *testing.B) {
	for _, locale := range []string{"da", "ja", "zh"} {
		b.Run(locale, func(b *testing.B) {
			for b.Loop() {
				if err := build(&Tailoring{root: root}, Rules(locale, "")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
