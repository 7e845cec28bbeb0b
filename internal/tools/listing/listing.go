// Package listing is the form that the views of IL, IR and machine code share, and its ways to be printed.
package listing

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/format/sourcemap"
)

// A Kind says what a line is.
type Kind string

// The kinds.
const (
	Code Kind = ""
	// Plain is no code, and gets no colour.
	Plain Kind = "plain"
	// Source quotes a line of the source, as a comment.
	Source Kind = "source"
	// Note is one of the optimizer's decisions.
	Note Kind = "note"
	// Added and Removed are lines that only one of two listings has.
	Added   Kind = "added"
	Removed Kind = "removed"
)

// A Line has no line break.
type Line struct {
	Text string `json:"text"`
	Kind Kind   `json:"kind,omitempty"`
	// IL is the label of the method's instruction that the line comes from, such as "IL_002a", if there is one.
	IL string `json:"il,omitempty"`
	// File and Line say where that is in the source, if it is known.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// A Listing is some lines.
type Listing []Line

// Label returns the name of an IL offset.
func Label(offset int) string {
	digits := strconv.FormatInt(int64(offset), 16)
	return "IL_" + "0000"[min(len(digits), 4):] + digits
}

// Printf adds a line that comes from no instruction.
func (l *Listing) Printf(format string, args ...any) {
	*l = append(*l, Line{Text: fmt.Sprintf(format, args...)})
}

// Quote adds the first line of a statement, after the mark that starts a comment.
func (l *Listing) Quote(sources *sourcemap.Map, mark string, place sourcemap.Place) {
	text := fmt.Sprintf("%s %s:%d", mark, filepath.Base(place.File), place.Line)
	if quoted, ok := sources.Text(place.File, place.Line); ok {
		text += ": " + quoted
	}
	*l = append(*l, Line{Text: text, Kind: Source, File: place.File, Line: place.Line})
}

// Escape spells out what would move a terminal's cursor, or turn the direction of its text.
func Escape(text string) string {
	isUnsafe := func(r rune) bool {
		if r < 0x7F {
			return r < ' ' && r != '\t'
		}
		return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
	}
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) && r != utf8.RuneError {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Print writes the lines, escaped.
func (l Listing) Print(w io.Writer, inColour bool) error {
	out := bufio.NewWriter(w)
	for _, line := range l {
		line.Text = Escape(line.Text)
		if inColour {
			line.Text = coloured(line)
		}
		_, _ = out.WriteString(line.Text) // Flush reports it.
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}
