package check

import (
	"strings"
	"sync"
)

// A use is what a function does with a buffer.
type use uint8

const (
	reads   use = iota + 1
	outputs     // reads, and sends out of the program
	writes
	inputs // writes as many bytes as the result says
)

// A buffer is given by the indices of two arguments.
type buffer struct {
	use           use
	address, size int
}

// effects are what a function that is written in Go does to the memory that its arguments point to.
type effects struct {
	buffers []buffer
	// texts lists the arguments that it reads as far as a zero.
	texts []int
	// copiesText says that the first argument gets the second's text, and appendsText that it keeps its own before that.
	// cutsText says that it may write zeros into the first.
	copiesText, appendsText, cutsText bool
	// sorts says that the first three arguments are an array, its length and the size of an element.
	sorts bool
	// isRounded says that the class library asks it for more than the user did.
	isRounded bool
	// copies says that the first buffer gets the bytes of the second.
	copies, leavesUndefined, maps, unmaps bool
	// touchesNothing says that it writes nowhere but as the above say.
	touchesNothing bool
}

// knownEffects has the functions of the class library's native layer without their prefix, and those of libc.
var knownEffects = sync.OnceValue(func() map[string]effects {
	all := map[string]effects{}
	add := func(c effects, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = c
		}
	}
	add(effects{leavesUndefined: true, touchesNothing: true}, "Malloc Realloc malloc realloc reallocarray aligned_alloc memalign")
	add(effects{leavesUndefined: true, touchesNothing: true, isRounded: true}, "AlignedAlloc AlignedRealloc")
	add(effects{leavesUndefined: true}, "posix_memalign")
	add(effects{texts: []int{0}, touchesNothing: true}, "strlen strdup strchr strrchr atoi atol atoll atof puts getenv")
	add(effects{texts: []int{0, 1}, touchesNothing: true}, "strcmp strcasecmp strcoll strstr strcasestr strspn strcspn strpbrk")
	add(effects{texts: []int{0}}, "strtol strtoll strtoul strtoull strtod strtof")
	add(effects{texts: []int{1}, copiesText: true, touchesNothing: true}, "strcpy stpcpy")
	add(effects{texts: []int{0, 1}, copiesText: true, appendsText: true, touchesNothing: true}, "strcat")
	add(effects{texts: []int{0, 1}, cutsText: true}, "strtok strtok_r")
	add(effects{sorts: true, touchesNothing: true}, "qsort qsort_r")
	add(effects{touchesNothing: true}, "Free AlignedFree free")
	add(effects{maps: true, touchesNothing: true}, "MMap mmap mmap64")
	add(effects{unmaps: true, touchesNothing: true}, "MUnmap munmap")
	add(effects{buffers: []buffer{{inputs, 1, 2}}}, "Read PRead read pread pread64 recv")
	add(effects{buffers: []buffer{{inputs, 0, 1}}}, "ReadStdin getrandom")
	add(effects{buffers: []buffer{{writes, 1, 2}}}, "Receive")
	add(effects{buffers: []buffer{{outputs, 1, 2}}}, "Write PWrite Send write pwrite pwrite64 send")
	add(effects{buffers: []buffer{{writes, 0, 2}, {reads, 1, 2}}, copies: true}, "memcpy memmove")
	add(effects{buffers: []buffer{{reads, 0, 2}, {reads, 1, 2}}}, "memcmp")
	add(effects{buffers: []buffer{{writes, 0, 2}}}, "memset strncpy")
	add(effects{buffers: []buffer{{writes, 0, 1}}}, "bzero explicit_bzero GetNonCryptographicallySecureRandomBytes")
	return all
})
