package randprog

import (
	"strings"
	"testing"
)

// A failure is reported by its seed, so that must be enough to get the program again, in any batch.
func TestSeedAloneDecidesProgram(t *testing.T) {
	source := Source(100, 50)
	seen := map[string]bool{}
	for seed := Seed(100); seed < 150; seed++ {
		method := Method(seed)
		if !strings.Contains(source, method) {
			t.Fatalf("the batch lacks program %d as it is written alone", seed)
		}
		_, body, _ := strings.Cut(method, "{")
		seen[body] = true
	}
	if len(seen) != 50 {
		t.Errorf("50 seeds gave %d different programs", len(seen))
	}
}

func TestGrammarsNameOnlyTheirOwnRules(t *testing.T) {
	checkRules(t, grammar)
	checkRules(t, arrayGrammar)
}

func checkRules(t *testing.T, grammar map[string]rule) {
	for name, r := range grammar {
		if r.plain < 1 || r.plain > len(r.choices) {
			t.Errorf("%s has %d plain choices of %d", name, r.plain, len(r.choices))
		}
		for _, word := range placeholder.FindAllString(strings.Join(r.choices, " "), -1) {
			if _, ok := grammar[strings.Trim(word, "<>")]; !ok && word != "$" {
				t.Errorf("%s uses %s, which is no rule", name, word)
			}
		}
	}
}
