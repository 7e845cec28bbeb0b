package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

// A bundle's bytes are a header, a manifest in JSON, the files and packs, and an end mark. Users keep them, so every
// version must stay readable. The packs need not: they are named by what compiled them, and so are simply not found.

const (
	magic   = "vitro bundle"
	version = 1
	// EndMark ends a bundle, and so a built executable too.
	EndMark = "end of bundle"
	// alignment keeps the data in an assembly as aligned as it is in a file of its own.
	alignment = 64
)

// A Digest is the SHA-256 of all that follows a bundle's header.
type Digest [sha256.Size]byte

// A header is little-endian.
type header struct {
	Magic        [len(magic)]byte
	Version      uint32
	Digest       Digest
	ManifestSize uint32
}

var headerSize = binary.Size(header{})

// An extent is a start and an end, counted from the first aligned place after the manifest.
type extent [2]int

type manifest struct {
	Description
	Files, Packs map[string]extent
}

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
	m := manifest{Description: b.Description}
	m.Files = place(b.Files)
	m.Packs = place(b.packs)
	text, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	data := slices.Concat(padded(append(make([]byte, headerSize), text...)), content, []byte(EndMark))
	h := header{Version: version, Digest: sha256.Sum256(data[headerSize:]), ManifestSize: uint32(len(text))}
	copy(h.Magic[:], magic)
	_, err = binary.Encode(data, binary.LittleEndian, h)
	return data, err
}

func padded(b []byte) []byte { return append(b, make([]byte, -len(b)&(alignment-1))...) }

var errDamaged = errors.New("the bundled program is damaged or cut off; copy or build it again")

// isWhole also copes with the mapping of a file that was cut off, whose last pages fault.
func isWhole(data []byte) bool {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return bytes.HasSuffix(data, []byte(EndMark))
}

func readHeader(data []byte) (h header, err error) {
	if !isWhole(data) {
		return h, errDamaged
	}
	if _, err := binary.Decode(data, binary.LittleEndian, &h); err != nil || string(h.Magic[:]) != magic {
		return h, errDamaged
	}
	if h.Version > version {
		const cure = "use a newer vitro, or build the bundle again with this one"
		return h, fmt.Errorf("the bundle has format %d, and this vitro reads up to %d; %s", h.Version, version, cure)
	}
	return h, nil
}

// DigestOf returns what a bundle's header says of its content.
func DigestOf(data []byte) (Digest, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return Digest{}, errors.New(`these bytes are no bundle; make one with "vitro build --bundle"`)
	}
	h, err := readHeader(data)
	return h.Digest, err
}

// Verify reads all of a bundle, which Decode does not.
func Verify(data []byte) error {
	digest, err := DigestOf(data)
	if err == nil && digest != sha256.Sum256(data[headerSize:]) {
		return errDamaged
	}
	return err
}

// Decode returns a bundle that lies in the given bytes.
func Decode(data []byte) (*Bundle, error) {
	h, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	var m manifest
	end := headerSize + int(h.ManifestSize)
	if mem.AlignUp(end, alignment) > len(data) {
		return nil, errDamaged
	}
	if err := json.Unmarshal(data[headerSize:end], &m); err != nil {
		return nil, errDamaged
	}
	b := New()
	content := data[mem.AlignUp(end, alignment):]
	cut := func(places map[string]extent, into map[string][]byte) bool {
		for name, at := range places {
			if at[0] < 0 || at[0] > at[1] || at[1] > len(content) {
				return false
			}
			into[name] = content[at[0]:at[1]:at[1]]
		}
		return true
	}
	b.Description = m.Description
	areFilesWhole := cut(m.Files, b.Files)
	arePacksWhole := cut(m.Packs, b.packs)
	if !areFilesWhole || !arePacksWhole {
		return nil, errDamaged
	}
	return b, nil
}
