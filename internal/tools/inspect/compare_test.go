package inspect

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/tools/listing"
)

func listingOf(texts ...string) (lines listing.Listing) {
	for _, text := range texts {
		lines = append(lines, listing.Line{Text: text})
	}
	return lines
}

func TestRenumberingIsNoChange(t *testing.T) {
	before := listingOf("v1 = load v0", "v2 = add v1 v1")
	after := listingOf("v1 = const 4", "v2 = load v0", "v3 = add v2 v2")
	var kinds []listing.Kind
	for _, line := range Changes(before, after) {
		kinds = append(kinds, line.Kind)
	}
	if want := []listing.Kind{listing.Added, listing.Code, listing.Code}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}

func TestAnotherJumpTargetIsADifference(t *testing.T) {
	code := listingOf("L1:", "jne L1", "L2:")
	if _, isSame := compare(code, code); !isSame {
		t.Error("a listing differs from itself")
	}
	if diff, isSame := compare(code, listingOf("L1:", "jne L2", "L2:")); isSame || !diff.IsChanged() {
		t.Errorf("jumps to two labels are the same: %v", diff)
	}
}
