// Package sourcemap finds the source lines that IL was compiled from. Whatever is missing or damaged merely gives none.
package sourcemap

import (
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/format/metadata"
)

// A Place is a statement. The zero value is none.
type Place struct {
	File          string
	Line, EndLine int
}

// A Map reads PDBs and source files as they are needed. It is safe for concurrent use, and its zero value is ready.
type Map struct {
	mu     sync.Mutex
	pdbs   map[*metadata.Module]*metadata.PDB
	points map[method][]metadata.SequencePoint
	files  map[string][]string
}

type method struct {
	module *metadata.Module
	token  metadata.Token
}

func remember[K comparable, V any](in *map[K]V, key K, create func() V) V {
	if *in == nil {
		*in = map[K]V{}
	}
	value, ok := (*in)[key]
	if !ok {
		value = create()
		(*in)[key] = value
	}
	return value
}

// Points returns a method's sequence points.
func (m *Map) Points(module *metadata.Module, token metadata.Token) []metadata.SequencePoint {
	m.mu.Lock()
	defer m.mu.Unlock()
	pdb := remember(&m.pdbs, module, func() *metadata.PDB { return PDBOf(module) })
	if pdb == nil {
		return nil
	}
	return remember(&m.points, method{module, token}, func() []metadata.SequencePoint {
		points, _ := pdb.SequencePoints(token)
		return points
	})
}

// PDBOf returns the symbols that are in a module or beside it, or nil.
func PDBOf(module *metadata.Module) *metadata.PDB {
	if module.Image() == nil {
		return nil
	}
	data := module.EmbeddedPDB()
	if path := module.Path(); data == nil && path != "" {
		data, _ = os.ReadFile(strings.TrimSuffix(path, filepath.Ext(path)) + ".pdb")
	}
	pdb, _ := module.OpenPDB(data)
	return pdb
}

// At returns the statement that holds an IL offset. Code that the compiler made up belongs to the one before it or,
// at the start, to the first.
func (m *Map) At(module *metadata.Module, token metadata.Token, offset int) (place Place) {
	points := m.Points(module, token)
	next := sort.Search(len(points), func(i int) bool { return points[i].Offset > offset })
	for i, p := range points {
		if p.Line != 0 && (i < next || place.Line == 0) {
			place = Place{p.File, p.Line, p.EndLine}
		}
	}
	return place
}

// SetText gives a file's content, in place of what is on disk.
func (m *Map) SetText(file, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.files, file)
	remember(&m.files, file, func() []string { return Lines(text) })
}

// Text returns a line without the space around it, and whether the file has it.
func (m *Map) Text(file string, line int) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	lines := remember(&m.files, file, func() []string {
		text, err := Read(file)
		if err != nil {
			return nil
		}
		return Lines(text)
	})
	if line < 1 || line > len(lines) {
		return "", false
	}
	return strings.TrimSpace(lines[line-1]), true
}

// Lines ends lines where the compilers do, so that a PDB's numbers fit.
func Lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text), "\n")
}

// Read returns the text of a source file.
func Read(file string) (string, error) {
	// A PDB may name anything, a device too.
	if err := sdk.CheckFile(file); err != nil {
		return "", err
	}
	return ReadAny(file)
}

// ReadAny is [Read] for a file that the user has named, which may be empty or a pipe.
func ReadAny(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", sdk.FileError(file, err)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	return text, err
}
