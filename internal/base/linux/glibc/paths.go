package glibc

import (
	"iter"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// A built program has files that the kernel does not know. In a static process the functions that open a file, or ask whether there
// is one, first let Go put another path in place of such a file's.

// A Redirect returns the path to use for a file that is to be read, or else changed.
type Redirect func(name string, isChanged bool) string

// pathTakerArgs is the most arguments that those functions have.
const pathTakerArgs = 4

var (
	redirect atomic.Pointer[Redirect]
	// redirected keeps the C text of each path that has been put in another's place.
	redirected sync.Map
)

// mayBeKnown is set at the hash of each name that may need redirecting. Asking Go takes far longer than the system call.
var mayBeKnown [1 << 16]bool

const nameHashFactor = 31

// RedirectPaths has the libraries' calls go through a function from now on, if their path has one of some names of files and folders.
func (l *Library) RedirectPaths(names iter.Seq[string], r Redirect) {
	for name := range names {
		var hash uint16
		for _, letter := range []byte(name) {
			hash = hash*nameHashFactor + uint16(letter)
		}
		mayBeKnown[hash] = true
	}
	redirect.Store(&r)
}

// redirectCall changes the arguments of a function.
func redirectCall(function string, args []mem.Word) {
	isRelativeToFolder := false
	if strings.HasPrefix(function, "openat") {
		isRelativeToFolder = int32(args[0]) != unix.AT_FDCWD
		args = args[1:]
	}
	name := args[0].Addr().CString()
	isSearchedFor := function == "dlopen" && !strings.Contains(name, "/")
	if name == "" || isSearchedFor || isRelativeToFolder && !path.IsAbs(name) {
		return
	}
	if other := (*redirect.Load())(name, changesFile(function, args[1])); other != name {
		text, _ := redirected.LoadOrStore(other, cString(other))
		args[0] = addressOf(text.(*byte))
		if takesOpenFlags(function) {
			args[1] &^= unix.O_NOFOLLOW // The other path is a link, though the file is none.
		}
	}
}

func takesOpenFlags(function string) bool {
	return strings.HasPrefix(strings.TrimLeft(function, "_"), "open")
}

// changesFile takes the argument that follows a function's path.
func changesFile(function string, next mem.Word) bool {
	switch {
	case strings.HasPrefix(function, "fopen"):
		return strings.ContainsAny(next.Addr().CString(), "wa+")
	case takesOpenFlags(function):
		return next&(unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC) != 0
	}
	return false
}
