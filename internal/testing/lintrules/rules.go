//go:build ruleguard

// Package lintrules holds the project's own rules for the linter, which reads this file: see .golangci.yml.
package lintrules

import "github.com/quasilyte/go-ruleguard/dsl"

// effectInHeader allows only a declaration before a condition, as in "if err := f(); err != nil".
func effectInHeader(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`,
		`switch $init; $_ { $*_ }`,
	).
		Where(!m["init"].Text.Matches(`^[\w, ]+ := `)).
		At(m["init"]).
		Report(`give this statement a line of its own; a header may only declare`)
}

func mapAsConditional(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}[$_]`).Report(`write an if statement`)
}

func longParallelAssignment(m dsl.Matcher) {
	m.Match(`$_, $_, $_, $*_ = $_, $_, $_, $*_`, `$_, $_, $_, $*_ := $_, $_, $_, $*_`).
		Report(`assign each of these in a statement of its own`)
}

// callInParallelAssignment lets conversions and the built-in functions without effects pass.
func callInParallelAssignment(m dsl.Matcher) {
	m.Match(`$_, $_ = $f($*_), $_`, `$_, $_ = $_, $f($*_)`, `$_, $_ := $f($*_), $_`, `$_, $_ := $_, $f($*_)`).
		Where(m["f"].Type.Is(`func($*_) $_`) && !m["f"].Text.Matches(`^(len|cap|min|max)$`)).
		Report(`give the call a statement of its own`)
}
