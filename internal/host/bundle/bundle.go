// Package bundle is a program in one piece: its assemblies and other files, the frameworks' assemblies, and compiled code.
//
// A running program sees them all as the read-only folder [Root]. A built executable also sees its content beside itself.
package bundle

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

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
	// SharedDir has a folder for each framework but the class library.
	SharedDir = Root + "/shared"
)

// WebRoot is the folder, in a program's own, from which ASP.NET Core serves files.
const WebRoot = "wwwroot"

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
	// Beside has the files of AppDir that an executable sees beside itself, by path.
	Beside map[string]Attributes `json:",omitempty"`
	// NativeDirs are the folders of native libraries, as paths from AppDir.
	NativeDirs []string `json:",omitempty"`
}

// Attributes are what a bundle keeps of a file besides its content. The fields' names are part of the format.
type Attributes struct {
	// Modified is in nanoseconds since 1970.
	Modified     int64
	IsExecutable bool `json:",omitempty"`
}

// A Bundle holds files, and stores compiled code as the cache's folder does. It takes more code only while it is being built.
type Bundle struct {
	Description
	// Files holds each as it is stored.
	Files map[string][]byte

	mu    sync.Mutex
	packs map[string][]byte
	// seen has each file as programs see it.
	seen map[string]platform.File
}

// New returns an empty bundle.
func New() *Bundle {
	return &Bundle{
		Description: Description{Contents: map[string][]byte{}, Deflated: map[string]int{}, Beside: map[string]Attributes{}},
		Files:       map[string][]byte{},
		packs:       map[string][]byte{},
	}
}

// Folder returns the files as a program sees them.
func (b *Bundle) Folder() platform.Folder { return platform.NewFolder(Root, b.seenFiles()) }

// BesideFolder returns those that an executable sees beside itself.
func (b *Bundle) BesideFolder() platform.Folder {
	all := b.seenFiles()
	files := make(map[string]platform.File, len(b.Beside))
	for name := range b.Beside {
		if file, ok := all[name]; ok {
			files[name] = file
		}
	}
	return platform.NewFolder(AppDir, files)
}

func (b *Bundle) seenFiles() map[string]platform.File {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.seen != nil {
		return b.seen
	}
	b.seen = make(map[string]platform.File, len(b.Files))
	for name, stored := range b.Files {
		attributes := b.Beside[name]
		file := platform.File{Size: len(stored), Modified: time.Unix(0, attributes.Modified), IsExecutable: attributes.IsExecutable}
		file.Content = func() []byte { return stored }
		if size := b.Deflated[name]; size > 0 {
			file.Size = size
			file.Content = sync.OnceValue(func() []byte { return inflate(stored, mem.Size(size)) })
		}
		b.seen[name] = file
	}
	return b.seen
}

// Deflate compresses a file, which a program then waits for when it first needs it. One that shrinks by less than a tenth stays as it is.
func (b *Bundle) Deflate(name string) error {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err != nil {
		return err
	}
	_, err = w.Write(b.Files[name])
	err = errors.Join(err, w.Close())
	if size := len(b.Files[name]); err == nil && packed.Len() < size-size/10 {
		b.Deflated[name] = size
		b.Files[name] = packed.Bytes()
	}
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

// App describes the program, with AppDir as its base directory.
func (b *Bundle) App() *app.App { return b.AppIn(AppDir) }

// AppIn describes the program with another base directory.
func (b *Bundle) AppIn(baseDir string) *app.App {
	return app.InMemory{
		Main:         b.Main,
		FrameworkDir: FrameworkDir,
		BaseDir:      baseDir,
		Assemblies:   b.Assemblies,
		NativeDirs:   b.NativeDirs,
		Configured:   b.Properties,
		IsFile:       func(file string) bool { return b.Files[path.Clean(file)] != nil },
	}.App()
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

// IsHostContent reports whether a name is one that .NET's generic host looks for in the program's content root.
func (b *Bundle) IsHostContent(name string) bool {
	program := strings.TrimSuffix(path.Base(b.Main), path.Ext(b.Main))
	isSettings := strings.HasPrefix(name, "appsettings.") || strings.HasPrefix(name, program+".settings.")
	return name == WebRoot || isSettings && path.Ext(name) == ".json"
}
