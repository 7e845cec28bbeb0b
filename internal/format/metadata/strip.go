package metadata

import (
	"cmp"
	"slices"
)

// An Extent is a part of an image.
type Extent struct {
	Start RVA
	Size  int
}

// Stripped returns a file that has only the module's metadata, resources, method bodies and data. That leaves out the
// native code of a ReadyToRun image. Each run of what is kept becomes a section, so every RVA holds as it is.
func (m *Module) Stripped(bodies, kept []Extent) (_ []byte, err error) {
	defer Recover(&err)
	const fileAlignment, largestGap = 512, 8 << 10
	im := m.image
	coff := int(le.Uint32(im.data[0x3C:]))
	sectionsAt := coff + coffHeaderSize + int(le.Uint16(im.data[coff+20:]))
	file := slices.Clone(im.data[:sectionsAt])
	directories := file[sectionsAt-16*directorySize:]
	cli := readDirectory(directories[cliDirectory*directorySize:])
	clear(directories[:cliDirectory*directorySize])

	for _, d := range []directory{cli, im.metadata, im.resources} {
		kept = append(kept, Extent{d.start, int(d.size)})
	}
	slices.SortFunc(kept, func(a, b Extent) int { return cmp.Compare(a.Start, b.Start) })
	var sections []section
	for _, e := range kept {
		if e.Size == 0 {
			continue
		}
		holdsExtent := func(s section) bool { return e.Start >= s.start && int(e.Start-s.start) < len(s.data) }
		whole := im.sections[slices.IndexFunc(im.sections, holdsExtent)]
		start := max(e.Start&^(fileAlignment-1), whole.start)
		last := len(sections) - 1
		isSameSection := last >= 0 && sections[last].start >= whole.start
		if isSameSection && int(start-sections[last].start) <= len(sections[last].data)+largestGap {
			start = sections[last].start
			e.Size = max(e.Size, len(sections[last].data)-int(e.Start-sections[last].start))
			sections = sections[:last]
		}
		sections = append(sections, section{start, whole.data[start-whole.start : min(int(e.Start-whole.start)+e.Size, len(whole.data))]})
	}

	plain := len(sections)
	runs, err := im.packBodies(bodies)
	if err != nil {
		return nil, err
	}
	sections = append(sections, runs...)
	le.PutUint16(file[coff+6:], uint16(len(sections)))
	file = append(file, make([]byte, len(sections)*sectionHeaderSize)...)
	for i, s := range sections {
		file = append(file, make([]byte, -len(file)&(fileAlignment-1))...)
		header := file[sectionsAt+i*sectionHeaderSize:]
		size := len(s.data)
		copy(header, ".text")
		if i >= plain {
			copy(header, packedName)
			s.data = deflated(s.data)
		}
		for j, field := range [...]int{size, int(s.start), len(s.data), len(file)} {
			le.PutUint32(header[8+4*j:], uint32(field))
		}
		at := len(file) + int(cli.start) - int(s.start)
		file = append(file, s.data...)
		if i < plain && cli.start >= s.start && int(cli.start-s.start) < len(s.data) {
			clear(file[at+64 : at+cliHeaderSize]) // where the native code was
		}
	}
	return file, nil
}
