package compression

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/andybalholm/brotli"
)

// words is text with matches at every distance.
func words(size int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for len(text) < size {
		word := random.Uint32N(3000) * 0x9E3779B1
		text = append(text, bytes.Repeat([]byte{byte(word), byte(word >> 8), byte(word >> 16), byte(word >> 24)}, 1+int(word>>7%3))...)
	}
	return text[:size]
}

func TestGoReadsFixedBlocks(t *testing.T) {
	want := append(words(3*fixedBlockSize), make([]byte, 1000)...)
	var packed bytes.Buffer
	w := fixedWriter{window: 1 << fullWindowBits}
	w.Reset(&packed)
	_, first := w.Write(want[:1000])
	flushed := w.Flush()
	_, second := w.Write(want[1000 : 2*fixedBlockSize])
	_, third := w.Write(want[2*fixedBlockSize:])
	if err := errors.Join(first, flushed, second, third, w.Close()); err != nil || packed.Len() > len(want)*3/4 {
		t.Fatalf("wrote %d bytes for %d: %v", packed.Len(), len(want), err)
	}
	if got, err := io.ReadAll(flate.NewReader(&packed)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("read %d bytes of %d: %v", len(got), len(want), err)
	}
}

func TestUncompressedBrotliFitsItsBound(t *testing.T) {
	for _, size := range []int{1, 1 << 14, 1 << 16, 1<<16 + 1, 300000} {
		want := words(size)
		packed := appendUncompressed(nil, want)
		got, err := io.ReadAll(brotli.NewReader(bytes.NewReader(packed)))
		if err != nil || !bytes.Equal(got, want) || len(packed) > mostCompressed(size) {
			t.Errorf("%d bytes took %d, and gave back %d: %v", size, len(packed), len(got), err)
		}
	}
}
