package metadata

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
)

// A PDB is a portable one.
type PDB struct{ tables Module }

// The kinds of entry in a debug directory.
const (
	debugCodeView    = 2
	debugEmbeddedPDB = 17
)

func (m *Module) debugEntry(kind uint32) []byte {
	const entrySize = 28
	entries, _ := m.image.bytes(m.image.debug) // A directory that cannot be read has no entries.
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		if le.Uint32(entries[12:]) == kind {
			data, _ := slice(m.image.data, uint64(le.Uint32(entries[24:])), uint64(le.Uint32(entries[16:])))
			return data
		}
	}
	return nil
}

// EmbeddedPDB returns the bytes of the PDB that is inside the image, or nil.
func (m *Module) EmbeddedPDB() []byte {
	const headerSize, largest = 8, 1 << 30
	packed := m.debugEntry(debugEmbeddedPDB)
	if len(packed) < headerSize {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed[headerSize:])), largest)) // OpenPDB refuses a part.
	return data
}

// OpenPDB reads the PDB of a module. It fails for one of another build.
func (m *Module) OpenPDB(data []byte) (_ *PDB, err error) {
	defer Recover(&err)
	const idSize = 20
	p := new(PDB)
	streams := p.tables.readStreams(data)
	r := NewBlobReader(streams.pdb)
	id := r.Bytes(idSize)
	wanted := m.debugEntry(debugCodeView)
	if len(wanted) < idSize || !bytes.Equal(id[:len(GUID{})], wanted[4:idSize]) {
		return nil, errors.New("the PDB is of another build")
	}
	r.Uint32() // the entry point
	var counts rowCounts
	present := r.Uint64()
	for id := range tableCount {
		if present>>id&1 != 0 {
			counts[id] = r.Uint32()
		}
	}
	p.tables.readTables(streams.tables, counts)
	return p, nil
}

// A SequencePoint says which source the IL from an offset on was compiled from. Line is zero for hidden code.
type SequencePoint struct {
	Offset        int
	File          string
	Line, EndLine int
	// Columns count from 1, and EndColumn is the first after the statement.
	Column, EndColumn int
}

// SequencePoints returns those of a method, by ascending offset.
func (p *PDB) SequencePoints(method Token) (points []SequencePoint, err error) {
	defer Recover(&err)
	if method.IsNil() || int(method.Row()) > p.tables.RowCount(TableMethodDebugInformation) {
		return nil, nil
	}
	row := p.tables.row(TableMethodDebugInformation, TableMethodDebugInformation.Token(method.Row()))
	r := NewBlobReader(p.tables.blob(row[1]))
	document := Token(row[0])
	if r.Len() == 0 {
		return nil, nil
	}
	r.Compressed()
	if document.IsNil() {
		document = TableDocument.Token(r.Compressed())
	}
	file := p.documentName(document)
	var offset, line, column int
	for r.Len() > 0 {
		step := int(r.Compressed())
		if step == 0 && points != nil {
			file = p.documentName(TableDocument.Token(r.Compressed()))
			continue
		}
		offset += step
		point := SequencePoint{Offset: offset, File: file}
		lines := int(r.Compressed())
		columns := readStep(&r, lines != 0)
		if lines != 0 || columns != 0 {
			isFirst := line == 0
			line += readStep(&r, !isFirst)
			column += readStep(&r, !isFirst)
			point.Line, point.EndLine = line, line+lines
			point.Column, point.EndColumn = column, column+columns
		}
		points = append(points, point)
	}
	return points, nil
}

func readStep(r *BlobReader, isSigned bool) int {
	if isSigned {
		return int(r.CompressedSigned())
	}
	return int(r.Compressed())
}

func (p *PDB) documentName(document Token) string {
	r := NewBlobReader(p.tables.blob(p.tables.cell(TableDocument, document, 0)))
	separator := strings.TrimSuffix(string(r.Bytes(1)), "\x00")
	var parts []string
	for r.Len() > 0 {
		parts = append(parts, string(p.tables.blob(r.Compressed())))
	}
	return strings.Join(parts, separator)
}

// Checksums returns the hashes that the source files had when they were compiled, by their paths.
func (p *PDB) Checksums() (all map[string][]byte, err error) {
	defer Recover(&err)
	const hashColumn = 2
	all = map[string][]byte{}
	for document := range p.tables.Rows(TableDocument).All() {
		all[p.documentName(document)] = p.tables.blob(p.tables.cell(TableDocument, document, hashColumn))
	}
	return all, nil
}
