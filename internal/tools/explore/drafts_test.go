package explore

import (
	"slices"
	"testing"
)

func TestDraftReplacesOnlyItsPredecessor(t *testing.T) {
	s := &Server{Config: Config{Drafts: t.TempDir()}}
	key := digestOf("a program")
	keep := func(source *string, replaces digest, want ...string) digest {
		t.Helper()
		id, err := s.keep(t.Context(), keepRequest{Key: key, Source: source, Replaces: replaces})
		var got []string
		for _, d := range s.drafts(key) {
			got = append(got, d.Source)
		}
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("the drafts are %q, want %q: %v", got, want, err)
		}
		return id
	}
	first := keep(new("one page"), "", "one page")
	other := keep(new("another page"), "", "another page", "one page")
	keep(new("one page, later"), first, "another page", "one page, later")
	keep(nil, other, "one page, later")

	if _, err := s.keep(t.Context(), keepRequest{Key: "no digest", Source: new("text")}); err == nil {
		t.Error("a draft was kept under a key that is no digest")
	}
}
