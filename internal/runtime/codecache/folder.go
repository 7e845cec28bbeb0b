package codecache

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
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

func checkPrivate(info *syscall.Stat_t) error {
	if info.Mode&0o022 != 0 || info.Uid != 0 && int(info.Uid) != os.Geteuid() {
		return ErrShared
	}
	return nil
}

// MakePrivate makes a folder if it is missing, and says why code must not be loaded from it, if so.
func MakePrivate(path string) error {
	fd, err := openPrivate(path)
	if err == nil {
		err = syscall.Close(fd)
	}
	return err
}

func openPrivate(path string) (int, error) {
	const flags = syscall.O_DIRECTORY | syscall.O_CLOEXEC
	fd, err := syscall.Open(path, flags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(path, 0o700)
		if err == nil {
			fd, err = syscall.Open(path, flags, 0)
		}
	}
	if err != nil {
		return 0, err
	}
	var info syscall.Stat_t
	err = syscall.Fstat(fd, &info)
	if err == nil {
		err = checkPrivate(&info)
	}
	if err != nil {
		return 0, errors.Join(err, syscall.Close(fd))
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
func (f *Folder) Close() error { return syscall.Close(f.fd) }

// ReadCopy is Read that leaves nothing mapped.
func (f *Folder) ReadCopy(name Fingerprint) []byte {
	pack := f.mapPack(name)
	if pack == nil {
		return nil
	}
	defer pack.Release() //nolint:errcheck // It was just mapped.
	return bytes.Clone(pack.Bytes())
}

// Read implements [Storage].
func (f *Folder) Read(name Fingerprint) []byte {
	if pack := f.mapPack(name); pack != nil {
		return pack.Bytes()
	}
	return nil
}

// mapPack returns nil if there is no such pack, or it cannot be trusted.
func (f *Folder) mapPack(name Fingerprint) *mem.File {
	fd, err := linux.OpenAt(f.fd, name.String(), syscall.O_CLOEXEC|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd) //nolint:errcheck // It was only read.
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) != nil || checkPrivate(&info) != nil {
		return nil
	}
	modified, _ := linux.FileTimes(&info)
	if time.Since(modified) > time.Hour {
		_ = linux.TouchAt(f.fd, name.String()) // Tidy takes this as the time of its last use.
	}
	pack, _ := mem.MapFile(fd, mem.Size(info.Size), linux.ReadOnly)
	return pack
}

// Write implements [Storage].
func (f *Folder) Write(name Fingerprint, parts ...[]byte) {
	unfinished := rand.Text()
	fd, err := linux.OpenAt(f.fd, unfinished, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return
	}
	size := 0
	for _, part := range parts {
		size += len(part)
		if err == nil {
			err = writePart(fd, part)
		}
	}
	err = errors.Join(err, syscall.Close(fd))
	if err == nil {
		err = linux.RenameAt(f.fd, unfinished, f.fd, name.String())
	}
	if err != nil {
		_ = linux.RemoveAt(f.fd, unfinished)
	}
	f.written.Add(weightOf(int64(size)))
}

// writePart writes a piece at a time. Linux caches what one call writes as one block, and maps all of that when any is read.
func writePart(fd int, part []byte) error {
	const pieceSize = 64 << 10
	// A pack that grows starts with its old content, which need not become resident for being copied.
	isMapped := mem.FileAt(mem.AddrOf(part)) != nil
	for piece := range slices.Chunk(part, pieceSize) {
		written, err := linux.Write(fd, piece)
		if err != nil || written < len(piece) {
			return cmp.Or(err, io.ErrShortWrite)
		}
		if isMapped {
			_ = linux.Discard(piece) // The pages only stay.
		}
	}
	return nil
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
	if size, err := linux.ReadLinkAt(f.fd, linkName(stamp), text[:]); err == nil && size == len(text) {
		if _, err := hex.Decode(content[:], text[:]); err == nil {
			return content
		}
	}
	content, stamp = contentOf(path, module)
	if isSettled(stamp) {
		_ = linux.RemoveAt(f.fd, linkName(stamp))
		_ = linux.SymlinkAt(f.fd, linkName(stamp), content.String())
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
	written := f.written.Swap(0)
	if mathrand.Int64N(f.Limit/16) >= written {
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
		_ = linux.RemoveAt(f.fd, files[0].Name())
		total -= weightOf(files[0].Size())
	}
}
