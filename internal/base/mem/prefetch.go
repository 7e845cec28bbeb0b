//go:build amd64 || arm64

package mem

// Prefetch has the processor start to load the memory at an address, which need not be valid.
func Prefetch(at Addr)
