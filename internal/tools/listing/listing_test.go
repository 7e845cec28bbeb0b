package listing_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/tools/listing"
)

func longestCommon(a, b listing.Listing) int {
	switch {
	case len(a) == 0 || len(b) == 0:
		return 0
	case a[0] == b[0]:
		return 1 + longestCommon(a[1:], b[1:])
	}
	return max(longestCommon(a[1:], b), longestCommon(a, b[1:]))
}

func TestDiffIsWholeAndShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (lines listing.Listing) {
		for range random.IntN(9) {
			lines.Printf("%d", random.IntN(3))
		}
		return lines
	}
	for range 3000 {
		before := some()
		after := some()
		diff := listing.Diff(before, after, func(text string) string { return text })
		gives := func(want listing.Listing, without listing.Kind) bool {
			side := slices.DeleteFunc(slices.Clone(diff), func(l listing.Line) bool { return l.Kind == without })
			return slices.EqualFunc(side, want, func(a, b listing.Line) bool { return a.Text == b.Text })
		}
		shortest := len(before) + len(after) - longestCommon(before, after)
		if !gives(before, listing.Added) || !gives(after, listing.Removed) || len(diff) != shortest {
			t.Fatalf("%v and %v give %v", before, after, diff)
		}
	}
}

func TestPrint(t *testing.T) {
	lines := listing.Listing{{Text: "  v1 = add.i32 v0 1 ; \x1b[2J\u202e\xff ż"}}
	for inColour, want := range map[bool]string{
		false: `  v1 = add.i32 v0 1 ; \u001b[2J\u202e` + "\ufffd ż\n",
		true:  "  v1 = \x1b[1;34madd.i32\x1b[0m v0 \x1b[36m1\x1b[0m \x1b[2m; \\u001b[2J\\u202e\ufffd ż\x1b[0m\n",
	} {
		var got strings.Builder
		if err := lines.Print(&got, inColour); err != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}
