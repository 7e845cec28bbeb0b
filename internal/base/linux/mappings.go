package linux

import (
	"os"
	"strconv"
	"strings"
)

// A Mapping is a run of the process's pages that have one source and one protection.
type Mapping struct {
	Start, End uintptr
	// Name is the path of a file, a label such as "[stack]", or "" for anonymous memory.
	Name       string
	IsWritable bool
	// Resident is how many of its bytes are in memory. Anonymous is how many of those no file holds.
	Resident, Anonymous int
}

// IsFile reports whether m shows a file.
func (m Mapping) IsFile() bool { return strings.HasPrefix(m.Name, "/") }

// IsMemoryFile reports whether that is a [MemoryFile].
func (m Mapping) IsMemoryFile() bool { return strings.HasPrefix(m.Name, "/memfd:") }

// Mappings returns the process's mappings by ascending address, or none on a system that has not mounted /proc.
func Mappings() []Mapping {
	text, _ := os.ReadFile("/proc/self/smaps")
	return parseMappings(string(text))
}

// parseMappings reads the format of proc_pid_smaps(5): a heading for each mapping, and then lines of the form "Rss: 4 kB".
func parseMappings(text string) (all []Mapping) {
	for line := range strings.Lines(text) {
		key, rest := cutField(line)
		switch {
		case !strings.HasSuffix(key, ":"):
			all = append(all, parseHeading(key, rest))
		case key == "Rss:":
			all[len(all)-1].Resident = parseKilobytes(rest)
		case key == "Anonymous:":
			all[len(all)-1].Anonymous = parseKilobytes(rest)
		}
	}
	return all
}

func parseHeading(addresses, rest string) Mapping {
	first, last, _ := strings.Cut(addresses, "-")
	start, _ := strconv.ParseUint(first, 16, 64)
	end, _ := strconv.ParseUint(last, 16, 64)
	access, rest := cutField(rest)
	for range 3 { // the offset, the device and the inode
		_, rest = cutField(rest)
	}
	return Mapping{
		Start:      uintptr(start),
		End:        uintptr(end),
		Name:       strings.TrimSpace(rest),
		IsWritable: strings.Contains(access, "w"),
	}
}

func parseKilobytes(text string) int {
	number, _ := cutField(text)
	kilobytes, _ := strconv.Atoi(number)
	return kilobytes << 10
}

func cutField(text string) (field, rest string) {
	field, rest, _ = strings.Cut(strings.TrimLeft(text, " "), " ")
	return field, rest
}

// PeakResident returns the most bytes that the process has had in memory, or 0 on a system that has not mounted /proc.
func PeakResident() int {
	text, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(text), "VmHWM:\t")
	return parseKilobytes(rest)
}
