package inspect

import (
	"regexp"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/tools/ilasm"
	"github.com/vitro/vitro/internal/tools/listing"
)

// A Comparison is that of two compilations. Its listings have the first's lines as removed, and the second's as added.
type Comparison struct {
	First      string          `json:"first"`
	Second     string          `json:"second"`
	IsSameIL   bool            `json:"sameIL"`
	IsSameCode bool            `json:"sameCode"`
	IL         listing.Listing `json:"il"`
	Code       listing.Listing `json:"code"`
}

// Compare ignores addresses, and the two methods' own names.
func (in *Inspector) Compare(first, second *engine.Compilation) Comparison {
	c := Comparison{First: Title(first), Second: Title(second)}
	ilOf := func(c *engine.Compilation) listing.Listing {
		return ilasm.Shape(c.Method.Assembly().Module(), c.Method.Token())
	}
	c.IL, c.IsSameIL = compare(ilOf(first), ilOf(second))
	c.Code, c.IsSameCode = compare(in.Shape(first), in.Shape(second))
	return c
}

var numbering = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:IL_[0-9a-f]+|[vblhL]\d+)\b`) })

// Changes marks what differs between two listings but for the numbers of values and labels, which one change shifts.
func Changes(before, after listing.Listing) listing.Listing {
	return listing.Diff(before, after, func(text string) string { return numbering().ReplaceAllLiteralString(text, "") })
}

// compare looks at the numbers too if nothing else differs.
func compare(first, second listing.Listing) (diff listing.Listing, isSame bool) {
	diff = Changes(first, second)
	if diff.IsChanged() {
		return diff, false
	}
	diff = listing.Diff(first, second, func(text string) string { return text })
	return diff, !diff.IsChanged()
}

// IsSame reports whether two listings have the same text.
func IsSame(a, b listing.Listing) bool {
	return slices.EqualFunc(a, b, func(a, b listing.Line) bool { return a.Text == b.Text })
}
