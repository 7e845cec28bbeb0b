package codecache

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/format/metadata"
)

// Subfolder is where in vitro's cache folder the code lies.
const Subfolder = "code"

// DefaultLimit is the size past which the packs that have gone unused longest are deleted.
const DefaultLimit = 512 << 20

// A Folder is some storage on disk. A pack is replaced only by renaming a finished file, so processes need no lock. Beside the
// packs, links remember the fingerprint of each file that has been read, by its stamp.
type Folder struct {
	Limit int64
	path  string
	fd    int
	// written weighs what has been added since the last Tidy.
	written atomic.Int64
}

// ErrShared reports a file or folder from which no code is loaded.
var ErrShared = errors.New("another user can write to it")

func checkPrivate(info *unix.Stat_t) error {
	if info.Mode&0o022 != 0 || info.Uid != 0 && int(info.Uid) != unix.Geteuid() {
		return ErrShared
	}
	return nil
}

// MakePrivate makes a folder if it is missing, and says why code must not be loaded from it, if so.
func MakePrivate(path string) error {
	fd, err := openPrivate(path)
	if err == nil {
		err = unix.Close(fd)
	}
	return err
}

func openPrivate(path string) (int, error) {
	const flags = unix.O_DIRECTORY | unix.O_CLOEXEC
	fd, err := unix.Open(path, flags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(path, 0o700)
		if err == nil {
			fd, err = unix.Open(path, flags, 0)
		}
	}
	if err != nil {
		return 0, err
	}
	var info unix.Stat_t
	err = unix.Fstat(fd, &info)
	if err == nil {
		err = checkPrivate(&info)
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

// OpenFolder opens the storage in vitro's cache folder.
func OpenFolder(cacheDir string) (f *Folder, err error) {
	f = &Folder{Limit: DefaultLimit, path: filepath.Join(cacheDir, Subfolder)}
	err = MakePrivate(cacheDir)
	if err == nil {
		f.fd, err = openPrivate(f.path)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Close closes the folder. The packs that Read returned stay mapped.
func (f *Folder) Close() error { return unix.Close(f.fd) }

// ReadCopy is Read that leaves nothing mapped.
func (f *Folder) ReadCopy(name Fingerprint) []byte {
	pack := f.Read(name)
	if pack != nil {
		defer unix.Munmap(pack) //nolint:errcheck // It was just mapped.
	}
	return bytes.Clone(pack)
}

// Read implements [Storage].
func (f *Folder) Read(name Fingerprint) []byte {
	fd, err := unix.Openat(f.fd, name.String(), unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd) //nolint:errcheck // It was only read.
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || checkPrivate(&info) != nil {
		return nil
	}
	if time.Since(time.Unix(info.Mtim.Unix())) > time.Hour {
		_ = unix.UtimesNanoAt(f.fd, name.String(), nil, 0) // Tidy takes this as the time of its last use.
	}
	pack, _ := unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_PRIVATE)
	return pack
}

// Write implements [Storage].
func (f *Folder) Write(name Fingerprint, parts ...[]byte) {
	unfinished := rand.Text()
	fd, err := unix.Openat(f.fd, unfinished, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	written, err := unix.Writev(fd, parts)
	if errors.Join(err, unix.Close(fd)) != nil || written < size || unix.Renameat(f.fd, unfinished, f.fd, name.String()) != nil {
		_ = unix.Unlinkat(f.fd, unfinished, 0)
	}
	f.written.Add(weightOf(int64(size)))
}

// Identify implements [Storage].
func (f *Folder) Identify(path string, module *metadata.Module) (content Fingerprint) {
	if path == "" {
		return FingerprintOf(module.Image())
	}
	stamp, err := metadata.StampOf(path, module)
	if err != nil {
		return content
	}
	var text [2 * len(content)]byte
	if size, err := unix.Readlinkat(f.fd, linkName(stamp), text[:]); err == nil && size == len(text) {
		if _, err := hex.Decode(content[:], text[:]); err == nil {
			return content
		}
	}
	content, stamp = contentOf(path, module)
	if isSettled(stamp) {
		_ = unix.Unlinkat(f.fd, linkName(stamp), 0)
		_ = unix.Symlinkat(content.String(), f.fd, linkName(stamp))
		f.written.Add(weightOf(0))
	}
	return content
}

func linkName(s metadata.Stamp) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", s.Device, s.Inode, s.Size, s.Modified, s.Changed)
}

// weightOf counts a small file as a large one, which bounds their number too.
func weightOf(size int64) int64 { return max(size, 64<<10) }

// Tidy keeps the folder near its limit. It reads the folder about once for each sixteenth of that which is written.
func (f *Folder) Tidy() {
	if mathrand.Int64N(f.Limit/16) >= f.written.Swap(0) {
		return
	}
	entries, _ := os.ReadDir(f.path)
	var files []fs.FileInfo
	total := int64(0)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
			total += weightOf(info.Size())
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for ; total > f.Limit*7/8; files = files[1:] {
		_ = unix.Unlinkat(f.fd, files[0].Name(), 0)
		total -= weightOf(files[0].Size())
	}
}
