// Package bundle is a program in one piece: its assemblies, the class library's, and compiled code.
//
// A running program sees its files as the read-only folder [Root].
package bundle

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// Where a bundle's files appear.
const (
	Root         = "/vitro-bundle"
	AppDir       = Root + "/app"
	FrameworkDir = Root + "/framework"
)

// Description is all of a bundle but its files and code. Its fields' names are part of the format.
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
	// Deflated has the true size of each file that is compressed, by path.
	Deflated map[string]int
}

// A Bundle holds files, and stores compiled code as the cache's folder does. It takes more code only while it is being built.
type Bundle struct {
	Description
	// Files holds each as it is stored.
	Files map[string][]byte

	mu    sync.Mutex
	packs map[string][]byte
	// contents gives each file as programs see it.
	contents map[string]func() []byte
}

// New returns an empty bundle.
func New() *Bundle {
	return &Bundle{
		Description: Description{Contents: map[string][]byte{}, Deflated: map[string]int{}},
		Files:       map[string][]byte{},
		packs:       map[string][]byte{},
	}
}

// Folder returns the files as a program sees them.
func (b *Bundle) Folder() platform.Folder {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.contents == nil {
		b.contents = map[string]func() []byte{}
		for name, stored := range b.Files {
			b.contents[name] = func() []byte { return stored }
			if b.Deflated[name] > 0 {
				b.contents[name] = sync.OnceValue(func() []byte { return inflate(stored, mem.Size(b.Deflated[name])) })
			}
		}
	}
	return platform.Folder{Root: Root, Files: b.contents}
}

// Deflate compresses a file, which a program then waits for when it first needs it.
func (b *Bundle) Deflate(name string) error {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err != nil {
		return err
	}
	_, err = w.Write(b.Files[name])
	err = errors.Join(err, w.Close())
	b.Deflated[name] = len(b.Files[name])
	b.Files[name] = packed.Bytes()
	return err
}

// inflate returns bytes outside Go's heap, as all of a running bundle's are. A file that is damaged is empty.
func inflate(packed []byte, size mem.Size) []byte {
	region, err := mem.Reserve(size)
	if err == nil {
		_, err = io.ReadFull(flate.NewReader(bytes.NewReader(packed)), region.Base.Bytes(size))
	}
	if err != nil {
		return []byte{}
	}
	return region.Base.Bytes(size)
}

// App describes the program.
func (b *Bundle) App() *app.App {
	exists := func(file string) bool { return b.Files[path.Clean(file)] != nil }
	return app.InMemory(b.Main, FrameworkDir, b.Assemblies, b.Properties, exists)
}

// CodeSize returns the bytes of compiled code.
func (b *Bundle) CodeSize() (size int) {
	for _, pack := range b.packs {
		size += len(pack)
	}
	return size
}

// Read implements [codecache.Storage].
func (b *Bundle) Read(name codecache.Fingerprint) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.packs[name.String()]
}

// Write implements [codecache.Storage].
func (b *Bundle) Write(name codecache.Fingerprint, parts ...[]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.packs[name.String()] = slices.Concat(parts...)
}

// Identify implements [codecache.Storage]. No code is kept for an assembly from outside.
func (b *Bundle) Identify(path string, _ *metadata.Module) (content codecache.Fingerprint) {
	copy(content[:], b.Contents[path])
	return content
}
