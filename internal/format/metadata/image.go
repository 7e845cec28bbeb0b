package metadata

import (
	"bytes"
	"encoding/binary"
)

var le = binary.LittleEndian

// RVA is an address relative to where Windows would load the image. It is not an offset in the file.
type RVA uint32

// Machine is the processor that a PE file was built for.
type Machine uint16

// The machines that .NET's compilers write. An assembly for any processor says I386.
const (
	MachineI386  Machine = 0x014C
	MachineARM   Machine = 0x01C4
	MachineAMD64 Machine = 0x8664
	MachineARM64 Machine = 0xAA64

	// A ReadyToRun image for Linux has its machine XORed with this, so that Windows refuses its native code.
	linuxMachineMask Machine = 0x7B79
)

// Header is what the PE and CLI headers say about an image as a whole.
type Header struct {
	Machine    Machine
	PE32Plus   bool
	ReadyToRun bool // it holds native code beside its IL
	Flags      ImageFlags
	EntryPoint Token // a MethodDef; nil for a library
}

// image is a PE file as it lies on disk. Its sections are not moved to their RVAs, so each access translates.
type image struct {
	Header
	data                       []byte
	sections                   []section
	packed                     []packedSection
	metadata, resources, debug directory
}

type section struct {
	start RVA
	data  []byte
}

type directory struct {
	start RVA
	size  uint32
}

func readDirectory(b []byte) directory { return directory{RVA(le.Uint32(b)), le.Uint32(b[4:])} }

const (
	coffHeaderSize    = 24 // with the signature
	sectionHeaderSize = 40
	cliHeaderSize     = 72
	directorySize     = 8
	debugDirectory    = 6
	cliDirectory      = 14
	magicPE32         = 0x10B
	magicPE32Plus     = 0x20B
)

// slice returns data[offset:offset+size], if data is that long.
func slice(data []byte, offset, size uint64) ([]byte, bool) {
	if offset+size > uint64(len(data)) {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

func parseImage(data []byte) (*image, error) {
	if err := checkSignature(data); err != nil {
		return nil, err
	}
	coffOffset := uint64(le.Uint32(data[0x3C:]))
	coff, ok := slice(data, coffOffset, coffHeaderSize)
	if !ok {
		return nil, ErrTruncated
	}
	if string(coff[:4]) != "PE\x00\x00" {
		return nil, ErrNotAssembly
	}
	sectionCount := uint64(le.Uint16(coff[6:]))
	optionalSize := uint64(le.Uint16(coff[20:]))
	headers, ok := slice(data, coffOffset+coffHeaderSize, optionalSize+sectionCount*sectionHeaderSize)
	if !ok {
		return nil, ErrTruncated
	}
	im := &image{data: data, Header: Header{Machine: machineOf(le.Uint16(coff[4:]))}}
	if err := im.readSections(headers[optionalSize:]); err != nil {
		return nil, err
	}
	cli, err := im.readOptionalHeader(headers[:optionalSize])
	if err != nil {
		return nil, err
	}
	return im, im.readCLIHeader(cli)
}

func checkSignature(data []byte) error {
	const dosHeaderSize = 64
	switch {
	case bytes.HasPrefix(data, []byte("\x7FELF")), bytes.HasPrefix(data, []byte("\xCF\xFA\xED\xFE")):
		return ErrNative
	case !bytes.HasPrefix(data, []byte("MZ")):
		return ErrNotAssembly
	case len(data) < dosHeaderSize:
		return ErrTruncated
	}
	return nil
}

func machineOf(stored uint16) Machine {
	switch unmasked := Machine(stored) ^ linuxMachineMask; unmasked {
	case MachineI386, MachineARM, MachineAMD64, MachineARM64:
		return unmasked
	}
	return Machine(stored)
}

func (im *image) readSections(headers []byte) error {
	for ; len(headers) > 0; headers = headers[sectionHeaderSize:] {
		data, ok := slice(im.data, uint64(le.Uint32(headers[20:])), uint64(le.Uint32(headers[16:])))
		if !ok {
			return ErrTruncated
		}
		if start := RVA(le.Uint32(headers[12:])); string(headers[:len(packedName)]) == packedName {
			im.packed = append(im.packed, newPackedSection(start, le.Uint32(headers[8:]), data))
		} else {
			im.sections = append(im.sections, section{start, data})
		}
	}
	return nil
}

func (im *image) readOptionalHeader(header []byte) (cli directory, err error) {
	if len(header) < 2 {
		return cli, ErrNative
	}
	var directoriesOffset uint64
	switch magic := le.Uint16(header); magic {
	case magicPE32:
		directoriesOffset = 96
	case magicPE32Plus:
		directoriesOffset, im.PE32Plus = 112, true
	default:
		return cli, malformed("the PE header has the unknown magic number 0x%X", magic)
	}
	directories, ok := slice(header, directoriesOffset, (cliDirectory+1)*directorySize)
	if !ok {
		return cli, ErrNative
	}
	im.debug = readDirectory(directories[debugDirectory*directorySize:])
	cli = readDirectory(directories[cliDirectory*directorySize:])
	if cli.start == 0 {
		return cli, ErrNative
	}
	return cli, nil
}

func (im *image) readCLIHeader(cli directory) error {
	header, err := im.bytes(directory{cli.start, cliHeaderSize})
	if err != nil {
		return err
	}
	im.metadata = readDirectory(header[8:])
	im.Flags = ImageFlags(le.Uint32(header[16:]))
	if !im.Flags.Has(ImageNativeEntryPoint) {
		im.EntryPoint = Token(le.Uint32(header[20:]))
	}
	im.resources = readDirectory(header[24:])
	im.ReadyToRun = readDirectory(header[64:]).start != 0
	return nil
}

// from returns the bytes from rva to the end of its section.
func (im *image) from(rva RVA) ([]byte, error) {
	for _, s := range im.sections {
		if rva >= s.start && int(rva-s.start) < len(s.data) {
			return s.data[rva-s.start:], nil
		}
	}
	return nil, malformed("RVA 0x%X is in no section", uint32(rva))
}

func (im *image) bytes(d directory) ([]byte, error) {
	rest, err := im.from(d.start)
	if err != nil {
		return nil, err
	}
	data, ok := slice(rest, 0, uint64(d.size))
	if !ok {
		return nil, malformed("the %d bytes at RVA 0x%X overrun their section", d.size, uint32(d.start))
	}
	return data, nil
}
