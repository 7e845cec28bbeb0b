package platform

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
)

// An Overlay shows the files of a [Folder] in folders of the system, wherever those have no entry of the same name.
//
// The system is asked first, and the overlay only about what that lacks. A file is copied to the disk when it is first opened for
// writing, and a folder is made there when something is put in it. What is only in memory cannot be deleted or moved.
//
// The methods of a nil Overlay find nothing.
type Overlay struct {
	files Folder
	// dirs are recognized by their inodes, so that a relative path or a link leads to the files too.
	dirs []fs.FileInfo

	mu sync.Mutex
	// kept has a descriptor for each large file that has been opened, by its path in the Folder.
	kept map[string]int
}

// NewOverlay shows files in those of some folders that exist.
func NewOverlay(files Folder, dirs ...string) *Overlay {
	o := &Overlay{files: files, kept: map[string]int{}}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil {
			o.dirs = append(o.dirs, info)
		}
	}
	return o
}

// An overlaid is a file or folder that an overlay has.
type overlaid struct {
	// dir is the system's folder that shows it, and within is its path from there.
	dir, within string
	// inMemory is its path in the Folder.
	inMemory string
	isFolder bool
}

func (o *Overlay) covers(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && slices.ContainsFunc(o.dirs, func(own fs.FileInfo) bool { return os.SameFile(own, info) })
}

// find returns what the overlay has at a path, whether or not the system hides it. It asks the system only about a path
// that ends as one of its own does.
func (o *Overlay) find(name string) (overlaid, bool) {
	if o == nil {
		return overlaid{}, false
	}
	dir := path.Clean(name)
	within := ""
	for dir != path.Dir(dir) && path.Base(dir) != ".." {
		within = path.Join(path.Base(dir), within)
		dir = path.Dir(dir)
		inMemory := o.files.root + "/" + within
		_, isFile := o.files.files[inMemory]
		_, isFolder := o.files.subfolders()[inMemory]
		if (isFile || isFolder) && o.covers(dir) {
			return overlaid{dir: dir, within: within, inMemory: inMemory, isFolder: isFolder}, true
		}
	}
	return overlaid{}, false
}

// findAfter is find for a path on which the system has given an error. It finds nothing unless that says that the path is missing.
func (o *Overlay) findAfter(err error, name string) (overlaid, bool) {
	if !errors.Is(err, syscall.ENOENT) {
		return overlaid{}, false
	}
	return o.find(name)
}

// findShown is find for what the system does not hide.
func (o *Overlay) findShown(name string) (overlaid, bool) {
	entry, ok := o.find(name)
	if !ok {
		return entry, false
	}
	_, err := os.Lstat(name)
	return entry, errors.Is(err, syscall.ENOENT)
}

// list returns the names of both the overlay and the system in a folder, or nil if the overlay adds none.
func (o *Overlay) list(folder string) []string {
	if o == nil {
		return nil
	}
	var names []string
	if entry, ok := o.find(folder); ok {
		names = o.files.List(entry.inMemory)
	} else if o.covers(folder) {
		names = o.files.List(o.files.root)
	}
	if names == nil {
		return nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, syscall.ENOENT) {
		return nil // The caller opens the folder, and meets the error itself.
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// openToRead copies a large file only once, since a server opens one anew for each range that it sends.
func (o *Overlay) openToRead(entry overlaid) (int, error) {
	const large = 256 << 10
	if entry.isFolder {
		return -1, syscall.EISDIR
	}
	file := o.files.files[entry.inMemory]
	if file.Size < large {
		return file.open(entry.inMemory)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if kept, ok := o.kept[entry.inMemory]; ok {
		return linux.Reopen(kept)
	}
	first, err := file.open(entry.inMemory)
	if err != nil {
		return -1, err
	}
	second, err := linux.Reopen(first)
	if err != nil {
		return first, nil //nolint:nilerr // This system cannot share the copy, so each caller gets its own.
	}
	o.kept[entry.inMemory] = first
	return second, nil
}

// makeFolder makes a folder on the disk, if only the overlay has it.
func (o *Overlay) makeFolder(name string) error {
	if entry, ok := o.findShown(name); ok && entry.isFolder {
		return os.MkdirAll(name, 0o777)
	}
	return nil
}

// makeParent lets the system create something at a path.
func (o *Overlay) makeParent(name string) error {
	if o == nil {
		return nil
	}
	return o.makeFolder(path.Dir(path.Clean(name)))
}

// Names yields the name of each file and folder that the overlay has, without its path.
func (o *Overlay) Names(yield func(string) bool) {
	for _, folder := range o.files.subfolders() {
		for _, name := range folder.names {
			if !yield(name) {
				return
			}
		}
	}
}

// CopyToDisk lets the system change or create what is at a path. A file appears whole or not at all, and replaces none.
func (o *Overlay) CopyToDisk(name string) error {
	entry, ok := o.findShown(name)
	switch {
	case !ok:
		return o.makeParent(name)
	case entry.isFolder:
		return o.makeFolder(name)
	}
	if err := o.makeParent(name); err != nil {
		return err
	}
	file := o.files.files[entry.inMemory]
	partial := filepath.Join(filepath.Dir(name), ".vitro-"+rand.Text())
	defer os.Remove(partial) //nolint:errcheck // It is gone if it was renamed.
	err := os.WriteFile(partial, file.Content(), fs.FileMode(file.permissions()))
	err = cmp.Or(err, os.Chtimes(partial, file.Modified, file.Modified))
	if err == nil {
		err = linux.RenameToNew(partial, name)
	}
	if errors.Is(err, syscall.EEXIST) {
		return nil // Another thread or process was first.
	}
	return err
}

// access answers for an entry that is only in memory. It can be written if a copy of it can be made.
func (o *Overlay) access(entry overlaid, mode uint32) error {
	switch {
	case mode&linux.CanExecute != 0 && !entry.isFolder && !o.files.files[entry.inMemory].IsExecutable:
		return syscall.EACCES
	case mode&linux.CanWrite == 0:
		return nil
	}
	dir := entry.dir
	for name := range strings.SplitSeq(path.Dir(entry.within), "/") {
		if syscall.Access(dir+"/"+name, linux.Exists) != nil {
			break
		}
		dir += "/" + name
	}
	return syscall.Access(dir, linux.CanWrite)
}
