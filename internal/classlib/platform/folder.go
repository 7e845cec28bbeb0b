package platform

import (
	"hash/crc32"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/format/metadata"
)

// A File is one of a [Folder]'s.
type File struct {
	Size         int
	Modified     time.Time
	IsExecutable bool
	// Content may have to unpack the file.
	Content func() []byte
}

func (f File) permissions() uint32 {
	if f.IsExecutable {
		return 0o755
	}
	return 0o644
}

// open copies the file to one that the kernel keeps in memory. On a real descriptor, all other calls work as they are.
func (f File) open(name string) (int, error) {
	return linux.SealedFile(path.Base(name), f.Content(), f.permissions(), f.Modified)
}

// A Folder is read-only files in memory, which hide whatever the system has at their root. The zero value has none.
type Folder struct {
	root  string
	files map[string]File
	// subfolders has the root too. Few programs need it, so it is made on first use.
	subfolders func() map[string]subfolder
}

type subfolder struct {
	names []string
	// modified is the time of the newest file under it.
	modified time.Time
}

// NewFolder takes files by their clean, absolute paths, which must lie under the root.
func NewFolder(root string, files map[string]File) Folder {
	subfolders := sync.OnceValue(func() map[string]subfolder { return subfoldersOf(root, files) })
	return Folder{root: root, files: files, subfolders: subfolders}
}

func subfoldersOf(root string, files map[string]File) map[string]subfolder {
	all := map[string]subfolder{}
	for name, file := range files {
		for ; len(name) > len(root); name = path.Dir(name) {
			parent := all[path.Dir(name)]
			parent.names = append(parent.names, path.Base(name))
			if file.Modified.After(parent.modified) {
				parent.modified = file.Modified
			}
			all[path.Dir(name)] = parent
		}
	}
	for name, folder := range all {
		slices.Sort(folder.names)
		folder.names = slices.Compact(folder.names)
		all[name] = folder
	}
	return all
}

// Holds reports whether a path is the root or lies under it, whether or not there is such a file.
func (f Folder) Holds(name string) bool {
	return f.root != "" && strings.HasPrefix(name, f.root) && strings.HasPrefix(path.Clean(name)+"/", f.root+"/")
}

// File returns the content of a file, or nil.
func (f Folder) File(name string) []byte {
	if file, ok := f.files[path.Clean(name)]; ok {
		return file.Content()
	}
	return nil
}

// List returns the sorted names in a subfolder, or nil if there is none.
func (f Folder) List(folder string) []string {
	if !f.Holds(folder) {
		return nil
	}
	return slices.Clone(f.subfolders()[path.Clean(folder)].names)
}

func (f Folder) stat(name string) (syscall.Stat_t, error) {
	name = path.Clean(name)
	s := syscall.Stat_t{Ino: inodeOf(name), Nlink: 1, Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}
	if file, ok := f.files[name]; ok {
		s.Mode = syscall.S_IFREG | file.permissions()
		s.Size = int64(file.Size)
		linux.SetFileTimes(&s, file.Modified)
		return s, nil
	}
	if folder, ok := f.subfolders()[name]; ok {
		s.Mode = syscall.S_IFDIR | 0o755
		linux.SetFileTimes(&s, folder.modified)
		return s, nil
	}
	return syscall.Stat_t{}, syscall.ENOENT
}

// inodeOf numbers an entry that no disk holds.
func inodeOf(name string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(name))) }

// OpenAssembly opens a file of the folder or of the system. A program may write to the data in an assembly, so only one
// load context may use it in place.
func (f Folder) OpenAssembly(name string, inPlace bool) (*metadata.Module, error) {
	if content := f.File(name); content != nil {
		return metadata.OpenMemory(name, content, inPlace)
	}
	return metadata.Open(name)
}
