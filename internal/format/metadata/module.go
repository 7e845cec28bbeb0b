package metadata

import (
	"bytes"
	"errors"
	"syscall"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// Module is the metadata of one assembly file, or of a module that is being built in memory.
type Module struct {
	path    string
	stamp   Stamp
	mapping []byte    // nil unless it is the module's own
	file    *mem.File // that holds the image, or nil
	image   *image
	root    []byte // the metadata, from its signature on
	version string

	strings, userStrings, blobs, guids []byte
	tables                             [tableCount]table
	streamVersion                      uint16

	indexes indexes
	builder *Builder // nil for a file
}

// Open maps an assembly file. Its error is an *[OpenError].
func Open(path string) (*Module, error) {
	// An os.File's registration with the poller would cost more than the mapping.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, &OpenError{path, err}
	}
	defer syscall.Close(fd) //nolint:errcheck // The mapping keeps the file.
	return OpenDescriptor(path, fd)
}

// OpenDescriptor is Open for a file that is open.
func OpenDescriptor(path string, fd int) (*Module, error) {
	var info syscall.Stat_t
	file, err := mapDescriptor(fd, &info)
	if err != nil {
		return nil, &OpenError{path, err}
	}
	return openImage(&Module{path: path, stamp: stampFrom(&info), mapping: file.Bytes(), file: file}, file.Bytes())
}

// OpenBytes opens a copy of an assembly's bytes. Its error is an *[OpenError].
func OpenBytes(data []byte) (*Module, error) { return OpenMemory("", data, false) }

// OpenMemory opens bytes as if they were the file at a path. Only bytes outside Go's heap may be used in place.
func OpenMemory(path string, data []byte, inPlace bool) (*Module, error) {
	if inPlace {
		return openImage(&Module{path: path, file: mem.FileAt(mem.AddrOf(data))}, data)
	}
	mapped, err := mapCopy(data)
	if err != nil {
		return nil, &OpenError{path, err}
	}
	return openImage(&Module{path: path, mapping: mapped}, mapped)
}

func openImage(m *Module, data []byte) (*Module, error) {
	if err := m.readImage(data); err != nil {
		return nil, &OpenError{m.path, errors.Join(err, m.Close())}
	}
	return m, nil
}

func (m *Module) readImage(data []byte) (err error) {
	defer Recover(&err)
	m.image, err = parseImage(data)
	if err != nil {
		return err
	}
	root, err := m.image.bytes(m.image.metadata)
	if err != nil {
		return err
	}
	m.readTables(m.readStreams(root).tables, rowCounts{})
	if m.RowCount(TableModule) == 0 {
		return malformed("the Module table is empty")
	}
	return nil
}

// otherStreams are the streams that are not heaps.
type otherStreams struct{ tables, pdb []byte }

// readStreams reads the metadata root (II.24.2.1).
func (m *Module) readStreams(root []byte) (others otherStreams) {
	r := NewBlobReader(root)
	if string(r.Bytes(4)) != "BSJB" {
		panic(malformed("the metadata signature is wrong"))
	}
	r.Bytes(8) // format version, reserved
	version, _, _ := bytes.Cut(r.Bytes(int(r.Uint32())), []byte{0})
	m.root = root
	m.version = view(version)
	r.Uint16() // flags
	for range r.Uint16() {
		data, ok := slice(root, uint64(r.Uint32()), uint64(r.Uint32()))
		name := r.terminated()
		if !ok {
			panic(malformed("stream %q overruns the metadata", name))
		}
		r.Bytes(3 - len(name)%4) // padding
		switch string(name) {
		case "#~", "#-":
			others.tables = data
		case "#Pdb":
			others.pdb = data
		case "#Strings":
			m.strings = data
		case "#US":
			m.userStrings = data
		case "#Blob":
			m.blobs = data
		case "#GUID":
			m.guids = data
		}
	}
	if others.tables == nil {
		panic(malformed("there is no table stream"))
	}
	return others
}

// Close frees the module's memory, and with it every string and slice that was read from the module.
func (m *Module) Close() error {
	mapping := m.mapping
	if mapping == nil {
		return nil
	}
	m.mapping = nil
	if m.file != nil {
		return m.file.Release()
	}
	return linux.Unmap(mapping)
}

// Share makes the module read-only, for all runtimes of the process to use. Close then leaves it open.
func (m *Module) Share() error {
	mapping := m.mapping
	m.mapping = nil
	if mapping == nil {
		return nil
	}
	return linux.Protect(mapping, linux.ReadOnly)
}

// Path returns the file that the module was opened from, or "".
func (m *Module) Path() string { return m.path }

// Header returns what the image's headers say.
func (m *Module) Header() Header { return m.image.Header }

// EntryPoint returns the MethodDef of Main. It is nil for a library.
func (m *Module) EntryPoint() Token { return m.image.EntryPoint }

// RuntimeVersion returns the version string of the metadata root, such as "v4.0.30319".
func (m *Module) RuntimeVersion() string { return m.version }

// StreamVersion returns the version of the table stream.
func (m *Module) StreamVersion() (major, minor uint8) {
	return uint8(m.streamVersion), uint8(m.streamVersion >> 8)
}

// Image returns the whole file, or nil for a module built in memory.
func (m *Module) Image() []byte { return m.image.data }

// RawMetadata returns the part of the file that holds the tables and heaps, or nil for a module built in memory.
func (m *Module) RawMetadata() []byte { return m.root }

// DataAt returns the bytes from rva to the end of its section: a method's body, or a field's data.
func (m *Module) DataAt(rva RVA) ([]byte, error) {
	if m.builder != nil {
		return m.builder.data[min(int(rva), builtDataSize):], nil
	}
	return m.image.from(rva)
}

// AllowWrites must be called for the data of a field before a program can write to it.
func (m *Module) AllowWrites(data []byte) {
	if m.file != nil {
		m.file.Keep(mem.Region{Base: mem.AddrOf(data), Size: mem.Len(data)})
	}
}

// ResourceData returns the content of a resource whose Implementation is nil.
func (m *Module) ResourceData(resource ManifestResource) (data []byte, err error) {
	defer Recover(&err)
	all, err := m.image.bytes(m.image.resources)
	if err != nil {
		return nil, err
	}
	r := NewBlobReader(all)
	r.Bytes(int(resource.Offset))
	return r.Bytes(int(r.Uint32())), nil
}
