//go:build !amd64 && !arm64

package mem

// Prefetch is only a hint, which other processors go without.
func Prefetch(Addr) {}
