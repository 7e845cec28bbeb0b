package table_test

import (
	"slices"
	"testing"
	"unicode"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
)

func TestArraysAreReadInOrder(t *testing.T) {
	bytes := []uint8{1, 2, 3}
	words := []uint64{1 << 63, 7}
	data := table.Append(nil, bytes)
	data = table.Append(data, []int32{})
	r := table.Reader(table.Append(data, words))
	gotBytes := table.Next[uint8](&r)
	gotNone := table.Next[int32](&r)
	gotWords := table.Next[uint64](&r)
	if !slices.Equal(gotBytes, bytes) || len(gotNone) != 0 || !slices.Equal(gotWords, words) || r != "" {
		t.Errorf("read %v, %v and %v, and left %d bytes", gotBytes, gotNone, gotWords, len(r))
	}
}

func TestTrieKeepsEveryValueAndSharesBlocks(t *testing.T) {
	want := func(r rune) uint16 { return uint16(r % 256) }
	written := table.NewTrie[uint16]()
	for r := range rune(unicode.MaxRune + 1) {
		written.Set(r, want(r))
	}
	data := written.AppendTo(nil)
	if len(data) > 20<<10 {
		t.Errorf("a trie with two distinct blocks takes %d bytes", len(data))
	}
	reader := table.Reader(data)
	read := table.NextTrie[uint16](&reader)
	for r := range rune(unicode.MaxRune + 1) {
		if got := read.Get(r); got != want(r) {
			t.Fatalf("%U has %d, want %d", r, got, want(r))
		}
	}
}
