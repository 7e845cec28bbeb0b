package il

import (
	"fmt"

	"github.com/vitro/vitro/internal/format/metadata"
)

// Body is a method's code with what its header says. One that was parsed shares its Code with the module.
type Body struct {
	Code       []byte
	MaxStack   int
	InitLocals bool
	Locals     metadata.Token // a StandAloneSig; nil if there are no locals, or if their types come another way
	Clauses    []Clause       // inner ones first
}

// ClauseKind is the kind of an exception handler.
type ClauseKind uint32

// The kinds, numbered as in the file and in System.Reflection.ExceptionHandlingClauseOptions.
const (
	ClauseCatch   ClauseKind = 0
	ClauseFilter  ClauseKind = 1
	ClauseFinally ClauseKind = 2
	ClauseFault   ClauseKind = 4
)

func (k ClauseKind) String() string {
	switch k {
	case ClauseCatch:
		return "catch"
	case ClauseFilter:
		return "filter"
	case ClauseFinally:
		return "finally"
	case ClauseFault:
		return "fault"
	}
	return fmt.Sprintf("clause kind %d", uint32(k))
}

// Range is the code from Start up to, but without, End.
type Range struct{ Start, End int }

// Contains reports whether the offset is in the range.
func (r Range) Contains(offset int) bool { return r.Start <= offset && offset < r.End }

// Clause is a protected range and one handler for it.
type Clause struct {
	Kind        ClauseKind
	Try         Range
	Handler     Range
	Class       metadata.Token // what a catch catches
	FilterStart int            // where a filter begins; it ends at Handler.Start
}

// NewClause makes a clause from the six numbers by which a file, and the class library, describe one.
func NewClause(kind ClauseKind, tryOffset, tryLength, handlerOffset, handlerLength, classOrFilter uint32) Clause {
	clause := Clause{
		Kind:    kind,
		Try:     Range{int(tryOffset), int(tryOffset) + int(tryLength)},
		Handler: Range{int(handlerOffset), int(handlerOffset) + int(handlerLength)},
	}
	switch kind {
	case ClauseCatch:
		clause.Class = metadata.Token(classOrFilter)
	case ClauseFilter:
		clause.FilterStart = int(classOrFilter)
	}
	return clause
}

// The bits of a method header, and of the sections that follow its code.
const (
	formatMask   = 0x03
	tinyFormat   = 0x02
	fatFormat    = 0x03
	moreSections = 0x08
	initLocals   = 0x10

	sectionKindMask = 0x3F
	sectionClauses  = 0x01
	sectionFat      = 0x40
	sectionMore     = 0x80

	tinyMaxStack      = 8
	fatHeaderSize     = 12
	sectionHeaderSize = 4
	smallClauseSize   = 12
	fatClauseSize     = 24
)

// ReadBody reads the body at a MethodDef's RVA. A malformed header is a *[metadata.FormatError].
func ReadBody(module *metadata.Module, rva metadata.RVA) (Body, error) {
	data, err := module.BodyAt(rva)
	if err != nil {
		return Body{}, err
	}
	return ParseBody(data)
}

// ParseBody reads the body with which data begins. It does not look into the code; see [Body.CheckClauses].
func ParseBody(data []byte) (body Body, err error) {
	defer metadata.Recover(&err)
	r := metadata.NewBlobReader(data)
	if r.Peek()&formatMask == tinyFormat {
		return Body{Code: r.Bytes(int(r.Byte() >> 2)), MaxStack: tinyMaxStack}, nil
	}
	flags := r.Uint16()
	headerSize := 4 * int(flags>>12)
	if flags&formatMask != fatFormat || headerSize < fatHeaderSize {
		return Body{}, &metadata.FormatError{Reason: fmt.Sprintf("no method header begins with 0x%04X", flags)}
	}
	body = Body{InitLocals: flags&initLocals != 0, MaxStack: int(r.Uint16())}
	codeSize := r.Uint32()
	body.Locals = metadata.Token(r.Uint32())
	r.Bytes(headerSize - fatHeaderSize)
	body.Code = r.Bytes(int(codeSize))
	if flags&moreSections != 0 {
		body.Clauses = readSections(&r)
	}
	return body, nil
}

// ParseClauses reads the sections that follow a method's code, as DynamicILInfo.SetExceptions is given them.
func ParseClauses(sections []byte) (clauses []Clause, err error) {
	if len(sections) == 0 {
		return nil, nil
	}
	defer metadata.Recover(&err)
	r := metadata.NewBlobReader(sections)
	return readSections(&r), nil
}

func readSections(r *metadata.BlobReader) (clauses []Clause) {
	for more := true; more; {
		r.Bytes(-r.Offset() & 3) // padding
		header := r.Uint32()
		size, clauseSize := int(header>>8), fatClauseSize
		if header&sectionFat == 0 {
			size, clauseSize = size&0xFF, smallClauseSize
		}
		more = header&sectionMore != 0
		if header&sectionKindMask != sectionClauses {
			r.Bytes(size - sectionHeaderSize)
			continue
		}
		// Some compilers leave the header out of the size. Dividing gives the same count either way.
		for range size / clauseSize {
			clauses = append(clauses, readClause(r, clauseSize))
		}
	}
	return clauses
}

func readClause(r *metadata.BlobReader, size int) Clause {
	if size == fatClauseSize {
		return NewClause(ClauseKind(r.Uint32()), r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32())
	}
	return NewClause(ClauseKind(r.Uint16()),
		uint32(r.Uint16()), uint32(r.Byte()), uint32(r.Uint16()), uint32(r.Byte()), r.Uint32())
}

// CheckClauses returns an *[Error] unless each clause is of a known kind, with ranges that lie in the code and are not
// empty. How clauses nest is not checked.
func (b *Body) CheckClauses() error {
	within := func(r Range) bool { return 0 <= r.Start && r.Start < r.End && r.End <= len(b.Code) }
	for _, c := range b.Clauses {
		switch {
		case c.Kind > ClauseFinally && c.Kind != ClauseFault:
			return invalid(c.Try.Start, "%v does not exist", c.Kind)
		case !within(c.Try), !within(c.Handler), c.Kind == ClauseFilter && !within(Range{c.FilterStart, c.Handler.Start}):
			return invalid(c.Try.Start, "a %v clause is empty or reaches outside the method", c.Kind)
		}
	}
	return nil
}

// Encode returns the body as a file holds it, with a fat header.
func (b *Body) Encode() []byte {
	flags := uint16(fatFormat | fatHeaderSize/4<<12)
	if b.InitLocals {
		flags |= initLocals
	}
	if len(b.Clauses) > 0 {
		flags |= moreSections
	}
	data := le.AppendUint16(nil, flags)
	data = le.AppendUint16(data, uint16(min(b.MaxStack, 0xFFFF)))
	data = le.AppendUint32(data, uint32(len(b.Code)))
	data = le.AppendUint32(data, uint32(b.Locals))
	data = append(data, b.Code...)
	if len(b.Clauses) == 0 {
		return data
	}
	data = append(data, make([]byte, -len(data)&3)...)
	data = le.AppendUint32(data, sectionClauses|sectionFat|uint32(sectionHeaderSize+len(b.Clauses)*fatClauseSize)<<8)
	for _, c := range b.Clauses {
		for _, n := range [...]int{
			int(c.Kind), c.Try.Start, c.Try.End - c.Try.Start, c.Handler.Start, c.Handler.End - c.Handler.Start,
			int(c.Class) | c.FilterStart,
		} {
			data = le.AppendUint32(data, uint32(n))
		}
	}
	return data
}
