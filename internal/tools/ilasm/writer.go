package ilasm

import (
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/tools/listing"
)

const (
	errorMark    = "// error: "
	linesPerPart = 2048
	bytesPerLine = 24
	// maxNesting bounds classes within classes and blocks within blocks.
	maxNesting = 128
)

// A writer gathers the indented lines of one listing, and turns malformed rows into comments.
type writer struct {
	module *metadata.Module
	lines  listing.Listing
	indent string

	emit    func(listing.Listing) error // nil if the lines are wanted in one piece
	emitErr error
}

func (w *writer) line(text string) { w.add(listing.Line{Text: w.indent + text}) }

func (w *writer) add(line listing.Line) {
	if w.emit != nil && len(w.lines) >= linesPerPart {
		w.flush()
		w.lines = make(listing.Listing, 0, linesPerPart+1)
	}
	w.lines = append(w.lines, line)
}

func (w *writer) flush() {
	if w.emitErr == nil && len(w.lines) > 0 {
		w.emitErr = w.emit(w.lines)
	}
}

// gap parts a declaration from the one before it.
func (w *writer) gap() {
	if len(w.lines) > 0 && !strings.HasSuffix(w.lines[len(w.lines)-1].Text, " {") && w.lines[len(w.lines)-1].Text != "{" {
		w.add(listing.Line{})
	}
}

func (w *writer) open() {
	w.line("{")
	w.indent += "  "
}

func (w *writer) close(comment string) {
	w.indent = w.indent[2:]
	w.line("}" + comment)
}

// braces lists what belongs to a row, and closes the braces even if that fails.
func (w *writer) braces(token metadata.Token, comment string, list func()) {
	w.open()
	w.guard(token, list)
	w.close(comment)
}

// guard turns malformed metadata into a comment.
func (w *writer) guard(token metadata.Token, list func()) {
	indent := w.indent
	err := try(list)
	w.indent = indent
	if err == nil {
		return
	}
	subject := token.Table().String() + " " + token.String()
	_ = try(func() { subject += " " + identifier(w.module.Name(token)) }) // Not every row has a name.
	w.line(errorMark + subject + ": " + err.Error())
}

// each lists rows so that a broken one does not hide the rest.
func (w *writer) each(rows metadata.List, list func(metadata.Token)) {
	for i := 0; i < rows.Len() && w.emitErr == nil; i++ {
		w.guard(rows.At(i), func() { list(rows.At(i)) })
	}
}

// eachOf is each for the rows that belong to another, whose list may be broken too.
func (w *writer) eachOf(owner metadata.Token, rows func(metadata.Token) metadata.List, list func(metadata.Token)) {
	w.guard(owner, func() { w.each(rows(owner), list) })
}

// bytes lists a declaration that ends in a blob.
func (w *writer) bytes(start string, data []byte, comment string) {
	if len(data) <= bytesPerLine {
		w.line(start + "(" + hexBytes(data) + ")" + comment)
		return
	}
	w.line(start + "(" + comment)
	for ; len(data) > bytesPerLine; data = data[bytesPerLine:] {
		w.line("    " + hexBytes(data[:bytesPerLine]))
	}
	w.line("    " + hexBytes(data) + ")")
}

// column lists items under each other, with commas.
func (w *writer) column(start string, items []string, end string) {
	for i, item := range items {
		isLast := i == len(items)-1
		w.line(start + item + onlyIf(!isLast, ",") + onlyIf(isLast, end))
		start = strings.Repeat(" ", len(start))
	}
}
