package qcall

import (
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// UTF8 is the address of text that ends with a zero, or null.
type UTF8 mem.Addr

func (s UTF8) String() string { return mem.Addr(s).CString() }

// UTF16 is the same in CoreLib's own encoding.
type UTF16 mem.Addr

func (s UTF16) String() string { return mem.Addr(s).WideString() }

// Widen converts to UTF-16. As .NET does, it replaces a sequence that is cut short with one character, where Go would replace
// each of its bytes.
func Widen(text string) []uint16 {
	if !utf8.ValidString(text) {
		text, _ = unicode.UTF8.NewDecoder().String(text) // It replaces all that it cannot decode.
	}
	return utf16.Encode([]rune(text))
}

// Chars returns the address of a UTF-16 copy of some text, which lasts until the bound function returns.
func Chars(t *vm.Thread, text string) mem.Addr {
	return t.Objects.NewStringOf(Widen(text)).At(abi.StringCharsOffset)
}

// Names keeps UTF-8 copies of the names that CoreLib wants a lasting pointer to, and that are in no metadata.
// The zero value is ready, and serves one runtime.
type Names struct {
	mu     sync.Mutex
	copies map[string]mem.Addr
}

// Get returns the copy of a name.
func (n *Names) Get(t *vm.Thread, name string) UTF8 {
	n.mu.Lock()
	defer n.mu.Unlock()
	if known, ok := n.copies[name]; ok {
		return UTF8(known)
	}
	if n.copies == nil {
		n.copies = map[string]mem.Addr{}
	}
	made := t.Runtime.LoaderHeap.Alloc(mem.Len(name) + 1)
	mem.Put(made, name)
	n.copies[name] = made
	return UTF8(made)
}
