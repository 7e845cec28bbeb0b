package app

import (
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Subfolder is where in vitro's cache folder single files are unpacked.
const Subfolder = "published"

// A SingleFile is an application that was published as one executable: .NET's launcher, the application's files, and then a
// manifest of those. The launcher holds the manifest's offset, just before a signature.
type SingleFile struct {
	// Path is that of the executable, with no links in it.
	Path string
	// Dir holds its files, once it is unpacked.
	Dir string
	// RunsUnpacked says that the application expects to see that folder as its own, as those of .NET Core 3 did.
	RunsUnpacked bool

	// id changes with the content.
	id      string
	entries []singleFileEntry
}

type singleFileEntry struct {
	name         string
	offset, size int64
	// compressedSize is zero for a file that is stored as it is.
	compressedSize int64
}

var errDamagedManifest = errors.New("its list of files is damaged")

// OpenSingleFile reads the manifest of an executable. It returns nil for a file that has none.
func OpenSingleFile(path string) (*SingleFile, error) {
	if strings.EqualFold(filepath.Ext(path), ".dll") {
		return nil, nil
	}
	target, err := sdk.RealPath(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(target)
	if err != nil {
		return nil, sdk.FileError(path, err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	offset := manifestOffset(file)
	if offset <= 0 {
		return nil, nil
	}
	s := &SingleFile{Path: target}
	manifest := bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	if err := s.readManifest(&manifestReader{source: manifest}, offset); err != nil {
		return nil, fmt.Errorf("%s: it was published as a single file, but %w", path, err)
	}
	return s, nil
}

// manifestOffset returns zero for a file with no signature, and for a launcher that holds no files.
func manifestOffset(file io.ReaderAt) int64 {
	const chunkSize, offsetSize = 1 << 18, 8
	signature := sha256.Sum256([]byte(".net core bundle\n"))
	chunk := make([]byte, chunkSize+offsetSize+len(signature))
	for start := int64(0); ; start += chunkSize {
		size, err := file.ReadAt(chunk, start)
		if index := bytes.Index(chunk[:size], signature[:]); index >= offsetSize {
			return int64(binary.LittleEndian.Uint64(chunk[index-offsetSize:]))
		}
		if err != nil {
			return 0
		}
	}
}

// readManifest is given the manifest's own offset, before which all the files lie.
func (s *SingleFile) readManifest(r *manifestReader, end int64) error {
	const firstWithFlags, firstWithCompression, newest = 2, 6, 6
	version := r.number(4)
	r.number(4) // The minor version.
	if version > newest {
		return fmt.Errorf("in version %d of the format, and vitro reads up to version %d", version, newest)
	}
	count := r.number(4)
	s.id = r.text()
	s.RunsUnpacked = true
	if version >= firstWithFlags {
		r.bytes(4 * 8) // Where deps.json and runtimeconfig.json are, which their entries say too.
		s.RunsUnpacked = r.number(8)&1 != 0
	}
	for ; count > 0 && r.err == nil; count-- {
		var e singleFileEntry
		e.offset = r.number(8)
		e.size = r.number(8)
		if version >= firstWithCompression {
			e.compressedSize = r.number(8)
		}
		r.number(1) // The kind of file.
		e.name = r.text()
		isInside := min(e.offset, e.size, e.compressedSize) >= 0 && e.storedSize() <= end-e.offset
		if !isInside || !filepath.IsLocal(e.name) {
			return errDamagedManifest
		}
		s.entries = append(s.entries, e)
	}
	return r.err
}

func (e singleFileEntry) storedSize() int64 {
	if e.compressedSize != 0 {
		return e.compressedSize
	}
	return e.size
}

// A manifestReader reads what .NET's BinaryWriter wrote. After an error it gives zeros.
type manifestReader struct {
	source *bufio.Reader
	err    error
}

func (r *manifestReader) bytes(count int) []byte {
	content := make([]byte, count)
	if _, err := io.ReadFull(r.source, content); err != nil {
		r.err = errDamagedManifest
	}
	return content
}

func (r *manifestReader) number(size int) int64 {
	var word [8]byte
	copy(word[:], r.bytes(size))
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (r *manifestReader) text() string {
	const longestPath = 4096
	size, err := binary.ReadUvarint(r.source)
	if err != nil || size > longestPath {
		r.err = errDamagedManifest
		return ""
	}
	return string(r.bytes(int(size)))
}

// Unpack puts the files in a folder under a private one, unless they are there already, and returns the main assembly's path.
func (s *SingleFile) Unpack(under string) (main string, err error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %v", s.Path, s.id, s.entries))
	s.Dir = filepath.Join(under, fmt.Sprintf("%x", digest[:12]))
	file, err := os.Open(s.Path)
	if err != nil {
		return "", sdk.FileError(s.Path, err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	for _, e := range s.entries {
		if err := s.unpackEntry(file, e); err != nil {
			return "", fmt.Errorf("%s: %s cannot be unpacked: %w", s.Path, e.name, err)
		}
	}
	return s.mainAssembly()
}

func (s *SingleFile) unpackEntry(file io.ReaderAt, e singleFileEntry) error {
	// A file is given this time when it is complete, so one that has another has been damaged since.
	sealed := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	path := filepath.Join(s.Dir, e.name)
	if info, err := os.Stat(path); err == nil && info.Size() == e.size && info.ModTime().Equal(sealed) {
		return nil
	}
	var source io.Reader = io.NewSectionReader(file, e.offset, e.storedSize())
	if e.compressedSize != 0 {
		source = flate.NewReader(source)
	}
	content, err := io.ReadAll(io.LimitReader(source, e.size))
	if err == nil && int64(len(content)) != e.size {
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = sdk.ReplaceFile(path, content)
	}
	if err != nil {
		return err
	}
	s.linkSymbols(e.name)
	return errors.Join(os.Chmod(path, 0o700), os.Chtimes(path, sealed, sealed))
}

// linkSymbols lets an unpacked assembly find the PDB that publishing leaves beside the executable.
func (s *SingleFile) linkSymbols(name string) {
	stem, isAssembly := strings.CutSuffix(name, ".dll")
	if symbols := filepath.Join(filepath.Dir(s.Path), stem+".pdb"); isAssembly && isFile(symbols) {
		_ = sdk.Link(symbols, filepath.Join(s.Dir, stem+".pdb")) // Without it, stack traces have no lines.
	}
}

// mainAssembly goes by the name of the runtimeconfig.json, since the executable may have been renamed.
func (s *SingleFile) mainAssembly() (string, error) {
	var candidates []string
	for _, e := range s.entries {
		if stem, ok := strings.CutSuffix(e.name, ".runtimeconfig.json"); ok && isFile(filepath.Join(s.Dir, stem+".dll")) {
			candidates = append(candidates, stem)
		}
	}
	// A program that this one refers to may have brought its own.
	for _, stem := range candidates {
		if len(candidates) == 1 || stem == strings.TrimSuffix(filepath.Base(s.Path), ".exe") {
			return filepath.Join(s.Dir, stem+".dll"), nil
		}
	}
	if candidates == nil {
		return "", fmt.Errorf("%s: it was published as a single file, but holds no program with a runtimeconfig.json", s.Path)
	}
	return "", fmt.Errorf("%s: it holds the programs %s; give it the name of its main one", s.Path, strings.Join(candidates, " and "))
}
