package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/tools/listing"
)

// Text returns the report for a terminal, which is empty if there is nothing to say.
func (r Result) Text() string {
	var text strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&text, "\nvitro: %s: %s\n", f.Kind, listing.Escape(f.Message))
		f.Stack.write(&text)
		for _, note := range f.Notes {
			fmt.Fprintf(&text, "\nIt was %s here:\n", note.What)
			note.Stack.write(&text)
		}
		fmt.Fprintf(&text, "\n%s\n", f.Cure)
	}
	if r.Suppressed > 0 {
		fmt.Fprintf(&text, "vitro: suppressed findings: %d\n", r.Suppressed)
	}
	return text.String()
}

func (s Stack) write(text *strings.Builder) {
	const maxShown = 30
	if nearest := s.nearest(); nearest.Text != "" {
		fmt.Fprintf(text, "  %4d | %s\n", nearest.Line, listing.Escape(nearest.Text))
	}
	// How the class library came to call the user's code seldom matters.
	shown := s
	if first := slices.IndexFunc(s, func(f Frame) bool { return f.IsUsers }); first >= 0 {
		shown = append(s[:first:first], slices.DeleteFunc(slices.Clone(s[first:]), func(f Frame) bool { return !f.IsUsers })...)
	}
	for _, f := range shown[:min(len(shown), maxShown)] {
		text.WriteString("    at " + listing.Escape(f.Method))
		if f.Line > 0 {
			fmt.Fprintf(text, " in %s:%d", listing.Escape(f.File), f.Line)
		}
		text.WriteString("\n")
	}
	if len(shown) > maxShown {
		text.WriteString("    ...\n")
	}
}
