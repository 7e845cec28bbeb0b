// Package bundle is a program in one piece: its assemblies, the class library's, and compiled code.
//
// Its bytes are the size of a manifest, that manifest as JSON, the files and an end mark. A running program sees those as the
// read-only folder [Root].
package bundle

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/codecache"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/metadata"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/sdk/app"
)

// Where a bundle's files appear.
const (
	Root         = "/vitro-bundle"
	AppDir       = Root + "/app"
	FrameworkDir = Root + "/framework"
)

// Description is all of a bundle but its files and code.
type Description struct {
	Main string
	// Assemblies are the paths of those that the default context finds by name.
	Assemblies []string
	// Properties are those of the program's runtimeconfig.json.
	Properties map[string]string
	// Omitted names the assemblies that the program had, and the bundle has not.
	Omitted []string
	// Build identifies the vitro that compiled the code.
	Build string
	// Contents has the fingerprint of each assembly as it was before it lost its native code, by path.
	Contents map[string][]byte
}

// Bundle is a shelf of code too. It takes more code only while it is being built.
type Bundle struct {
	Description
	Files map[string][]byte

	mu    sync.Mutex
	packs map[string][]byte
}

// New returns an empty bundle.
func New() *Bundle {
	return &Bundle{Description: Description{Contents: map[string][]byte{}}, Files: map[string][]byte{}, packs: map[string][]byte{}}
}

type extent [2]int

type manifest struct {
	Description
	Files, Packs map[string]extent
}

// alignment keeps the data in an assembly as aligned as it is in a file of its own.
const alignment = 64

// Encode returns the bundle's bytes.
func (b *Bundle) Encode() ([]byte, error) {
	var content []byte
	place := func(files map[string][]byte) map[string]extent {
		places := map[string]extent{}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			places[name] = extent{len(content), len(content) + len(files[name])}
			content = padded(append(content, files[name]...))
		}
		return places
	}
	text, err := json.Marshal(manifest{b.Description, place(b.Files), place(b.packs)})
	return slices.Concat(padded(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...)), content, []byte(endMark)), err
}

const endMark = "end of bundle"

// isWhole also copes with the mapping of a file that was cut off, whose last pages fault.
func isWhole(data []byte) bool {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return bytes.HasSuffix(data, []byte(endMark))
}

func padded(b []byte) []byte { return append(b, make([]byte, -len(b)&(alignment-1))...) }

// Decode returns a bundle that lies in the given bytes.
func Decode(data []byte) (*Bundle, error) {
	errDamaged := errors.New("the bundled program is damaged or cut off; copy or build it again")
	if !isWhole(data) {
		return nil, errDamaged
	}
	var m manifest
	end := 4 + int(binary.LittleEndian.Uint32(data))
	if mem.AlignUp(end, alignment) > len(data) || json.Unmarshal(data[4:end], &m) != nil {
		return nil, errDamaged
	}
	b, content := New(), data[mem.AlignUp(end, alignment):]
	cut := func(places map[string]extent, into map[string][]byte) bool {
		for name, at := range places {
			if at[0] < 0 || at[0] > at[1] || at[1] > len(content) {
				return false
			}
			into[name] = content[at[0]:at[1]:at[1]]
		}
		return true
	}
	if b.Description = m.Description; !cut(m.Files, b.Files) || !cut(m.Packs, b.packs) {
		return nil, errDamaged
	}
	return b, nil
}

// Folder returns the files as a program sees them.
func (b *Bundle) Folder() platform.Folder { return platform.Folder{Root: Root, Files: b.Files} }

// App describes the program.
func (b *Bundle) App() *app.App {
	return app.InMemory(b.Main, FrameworkDir, b.Assemblies, b.Properties, func(file string) bool { return b.Files[path.Clean(file)] != nil })
}

// CodeSize returns the bytes of compiled code.
func (b *Bundle) CodeSize() (size int) {
	for _, pack := range b.packs {
		size += len(pack)
	}
	return size
}

// Read implements [codecache.Shelf].
func (b *Bundle) Read(name codecache.Fingerprint) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.packs[name.String()]
}

// Write implements [codecache.Shelf].
func (b *Bundle) Write(name codecache.Fingerprint, parts ...[]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.packs[name.String()] = slices.Concat(parts...)
}

// Identify implements [codecache.Shelf]. No code is kept for an assembly from outside.
func (b *Bundle) Identify(path string, _ *metadata.Module) (content codecache.Fingerprint) {
	copy(content[:], b.Contents[path])
	return content
}
