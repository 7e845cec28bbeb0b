package metadata

import (
	"iter"
	"slices"
)

// List is an immutable list of rows. In a file it is nearly always a run of adjacent rows, and costs no allocation.
type List struct {
	tokens []Token // nil for a run
	first  Token
	count  uint32
}

// run lists the rows from first up to, but without, end.
func run(table Table, first, end uint32) List {
	return List{first: table.Token(first), count: end - first}
}

func listOf(tokens []Token) List { return List{tokens: tokens, count: uint32(len(tokens))} }

// Len returns the number of rows.
func (l List) Len() int { return int(l.count) }

// At returns the token of the list's i'th row, counted from 0.
func (l List) At(i int) Token {
	if uint(i) >= uint(l.count) {
		panic(malformed("a list of %d rows has no row %d", l.count, i))
	}
	if l.tokens != nil {
		return l.tokens[i]
	}
	return l.first + Token(i)
}

// Index returns the token's place in the list, or -1.
func (l List) Index(token Token) int {
	switch {
	case l.tokens != nil:
		return slices.Index(l.tokens, token)
	case uint32(token-l.first) < l.count:
		return int(token - l.first)
	}
	return -1
}

// All yields the tokens in order.
func (l List) All() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}
