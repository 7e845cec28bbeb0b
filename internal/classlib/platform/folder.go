package platform

import (
	"path"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A Folder is read-only files in memory, which hide whatever the system has at their root. The zero value has none.
type Folder struct {
	Root string
	// Files gives their contents, by clean, absolute path.
	Files map[string]func() []byte
}

// Holds reports whether a path is the root or lies under it, whether or not there is such a file.
func (f Folder) Holds(name string) bool {
	return f.Root != "" && strings.HasPrefix(name, f.Root) && strings.HasPrefix(path.Clean(name)+"/", f.Root+"/")
}

// File returns the content of a file, or nil.
func (f Folder) File(name string) []byte {
	if content := f.Files[path.Clean(name)]; content != nil {
		return content()
	}
	return nil
}

// List returns the names in a subfolder, or nil if there is none.
func (f Folder) List(folder string) (names []string) {
	for file := range f.Files {
		if rest, ok := strings.CutPrefix(file, path.Clean(folder)+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// OpenAssembly opens a file of the folder or of the system. A program may write to the data in an assembly, so only one
// load context may use it in place.
func (f Folder) OpenAssembly(name string, inPlace bool) (*metadata.Module, error) {
	if content := f.File(name); content != nil {
		return metadata.OpenMemory(name, content, inPlace)
	}
	return metadata.Open(name)
}
