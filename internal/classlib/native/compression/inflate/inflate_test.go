package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"testing"
)

const fullWindow = 32 << 10

// sample has runs, near and far matches, and bytes of very uneven frequency, which get long codes.
func sample(random *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		if random.IntN(4) > 0 {
			data = append(data, byte(random.ExpFloat64()*12))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func compress(t *testing.T, format Format, level int, data []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser
	var err error
	switch format {
	case Raw:
		w, err = flate.NewWriter(&packed, level)
	case Zlib:
		w, err = zlib.NewWriterLevel(&packed, level)
	case Gzip:
		var g *gzip.Writer
		g, err = gzip.NewWriterLevel(&packed, level)
		g.Header = gzip.Header{Name: "name", Comment: "comment", Extra: []byte{0, 1, 0}}
		w = g
	}
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return packed.Bytes()
}

// expand offers buffers of random sizes up to a bound, until the stream ends, fails or wants more.
func expand(random *rand.Rand, f *Inflater, in []byte, bound int) (data, rest []byte, err error) {
	out := make([]byte, bound)
	for err == nil && !f.IsFinished() {
		var read, written int
		read, written, err = f.Run(in[:min(len(in), 1+random.IntN(bound))], out[:1+random.IntN(bound)])
		if read+written == 0 && len(in) == 0 {
			break
		}
		data = append(data, out[:written]...)
		in = in[read:]
	}
	return data, in, err
}

func TestExpandsInAnyPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var f Inflater
	for i := range 300 {
		format := Format(i % 3)
		level := []int{flate.HuffmanOnly, 0, 1, 6, 9}[i%5]
		want := sample(random, random.IntN(1<<random.IntN(19)))
		f.Reset(format, fullWindow)
		got, rest, err := expand(random, &f, append(compress(t, format, level, want), "what follows it"...), 1<<random.IntN(18))
		if err != nil || !f.IsFinished() || !bytes.Equal(got, want) || string(rest) != "what follows it" {
			t.Fatalf("case %d: got %d of %d bytes, left %q, error %v", i, len(got), len(want), rest, err)
		}
	}
}

// Go's reader gives up what it holds when its input fails, so it is the reference for damaged streams too.
func TestAgreesOnDamagedStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var f Inflater
	for i := range 2000 {
		packed := compress(t, Raw, 1, sample(random, 1+random.IntN(2000)))
		packed[random.IntN(len(packed))] ^= 1 << random.IntN(8)
		want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
		f.Reset(Raw, fullWindow)
		got, _, err := expand(random, &f, packed, 1<<random.IntN(12))
		// Only zlib refuses at once a block that has no code for its end.
		isShort := !bytes.HasPrefix(got, want) && (err == nil || len(got) > 0)
		if f.IsFinished() != (wantErr == nil) || isShort || wantErr == nil && !bytes.Equal(got, want) {
			t.Fatalf("case %d: got %d bytes and %v, want %d and %v", i, len(got), err, len(want), wantErr)
		}
	}
}
