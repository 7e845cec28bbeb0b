package ilasm

import (
	"strings"

	"github.com/vitro/vitro/internal/format/il"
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

// A printer gathers the lines of one listing.
type printer struct {
	speller
	options Options
	lines   listing.Listing
	indent  string
	buffer  []byte           // reused for each instruction
	decoded []il.Instruction // reused for each method

	emit    func(listing.Listing) error // nil if the lines are wanted in one piece
	emitErr error

	listedTypes map[metadata.Token]bool
	listedData  map[metadata.RVA]bool
	typeKinds   map[metadata.Token]metadata.ElementType
}

func newPrinter(module *metadata.Module, options Options) *printer {
	return &printer{
		speller:     newSpeller(module),
		options:     options,
		listedTypes: map[metadata.Token]bool{},
		listedData:  map[metadata.RVA]bool{},
	}
}

func (p *printer) line(text string) { p.add(listing.Line{Text: p.indent + text}) }

func (p *printer) add(line listing.Line) {
	if p.emit != nil && len(p.lines) >= linesPerPart {
		p.flush()
		p.lines = make(listing.Listing, 0, linesPerPart+1)
	}
	p.lines = append(p.lines, line)
}

func (p *printer) flush() {
	if p.emitErr == nil && len(p.lines) > 0 {
		p.emitErr = p.emit(p.lines)
	}
}

// gap parts a declaration from the one before it.
func (p *printer) gap() {
	if len(p.lines) > 0 && !strings.HasSuffix(p.lines[len(p.lines)-1].Text, " {") && p.lines[len(p.lines)-1].Text != "{" {
		p.add(listing.Line{})
	}
}

func (p *printer) open() {
	p.line("{")
	p.indent += "  "
}

func (p *printer) close(comment string) {
	p.indent = p.indent[2:]
	p.line("}" + comment)
}

// braces lists what belongs to a row, and closes the braces even if that fails.
func (p *printer) braces(token metadata.Token, comment string, list func()) {
	p.open()
	p.guard(token, list)
	p.close(comment)
}

// guard turns malformed metadata into a comment.
func (p *printer) guard(token metadata.Token, list func()) {
	indent := p.indent
	err := try(list)
	p.indent = indent
	if err == nil {
		return
	}
	subject := token.Table().String() + " " + token.String()
	_ = try(func() { subject += " " + identifier(p.module.Name(token)) }) // Not every row has a name.
	p.line(errorMark + subject + ": " + err.Error())
}

// each lists rows so that a broken one does not hide the rest.
func (p *printer) each(rows metadata.List, list func(metadata.Token)) {
	for i := 0; i < rows.Len() && p.emitErr == nil; i++ {
		p.guard(rows.At(i), func() { list(rows.At(i)) })
	}
}

// eachOf is each for the rows that belong to another, whose list may be broken too.
func (p *printer) eachOf(owner metadata.Token, rows func(metadata.Token) metadata.List, list func(metadata.Token)) {
	p.guard(owner, func() { p.each(rows(owner), list) })
}

// bytes lists a declaration that ends in a blob.
func (p *printer) bytes(start string, data []byte, comment string) {
	if len(data) <= bytesPerLine {
		p.line(start + "(" + hexBytes(data) + ")" + comment)
		return
	}
	p.line(start + "(" + comment)
	for ; len(data) > bytesPerLine; data = data[bytesPerLine:] {
		p.line("    " + hexBytes(data[:bytesPerLine]))
	}
	p.line("    " + hexBytes(data) + ")")
}

func try(read func()) (err error) {
	defer metadata.Recover(&err)
	read()
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func malformed(reason string) error { return &metadata.FormatError{Reason: reason} }

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
