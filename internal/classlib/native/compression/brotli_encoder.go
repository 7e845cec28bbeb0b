package compression

import (
	"sync"

	"github.com/andybalholm/brotli"
)

// A brotliEncoder gets its writer when the stream begins, since its settings come first.
type brotliEncoder struct {
	options brotli.WriterOptions
	writer  *brotliWriter
	total   int
}

// A brotliWriter is the part of an encoder that is costly to make, and so is used again.
type brotliWriter struct {
	encoder    encoder
	compressor *brotli.Writer
}

var idleWriters struct {
	mu        sync.Mutex
	byOptions map[brotli.WriterOptions]*pool[brotliWriter]
}

func (e *brotliEncoder) pool() *pool[brotliWriter] {
	idleWriters.mu.Lock()
	defer idleWriters.mu.Unlock()
	if idleWriters.byOptions == nil {
		idleWriters.byOptions = map[brotli.WriterOptions]*pool[brotliWriter]{}
	}
	if idleWriters.byOptions[e.options] == nil {
		idleWriters.byOptions[e.options] = new(pool[brotliWriter])
	}
	return idleWriters.byOptions[e.options]
}

func (e *brotliEncoder) start() *brotliWriter {
	if e.writer != nil {
		return e.writer
	}
	w := e.pool().get()
	if w.compressor == nil {
		w.compressor = brotli.NewWriterOptions(nil, e.options)
	}
	w.encoder.reset()
	w.compressor.Reset(&w.encoder.pending)
	e.writer = w
	return w
}

// release puts the writer in its pool if the stream is complete. Reset may not undo the state of one that stopped midway.
func (e *brotliEncoder) release() {
	if e.writer != nil && e.writer.encoder.isClosed {
		e.pool().put(e.writer)
	}
	e.writer = nil
}

// mostCompressed allows for uncompressed blocks of 16 KB, each with a header.
func mostCompressed(size int) int { return size + 4*(size>>14) + 2 + 4*min(size, 1) }

// appendUncompressed writes a stream that is no longer than mostCompressed, by section 9 of RFC 7932.
func appendUncompressed(to, data []byte) []byte {
	// These are a window of 10 bits and an empty block of metadata, which ends on a whole byte; and an empty last block.
	const start, end = "\x21\x03", "\x03"
	const longest, isUncompressed = 1 << 16, 1 << 19
	to = append(to, start...)
	for len(data) > 0 {
		size := min(len(data), longest)
		header := (size-1)<<3 | isUncompressed
		to = append(to, byte(header), byte(header>>8), byte(header>>16))
		to = append(to, data[:size]...)
		data = data[size:]
	}
	return append(to, end...)
}
