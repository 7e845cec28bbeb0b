package compression

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/klauspost/compress/flate"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
)

type stream struct {
	in, out, _      mem.Addr
	state           platform.Handle
	inSize, outSize uint32
}

type status int32

const (
	statusOK         status = 0
	statusEnd        status = 1
	statusBadUse     status = -2
	statusBadData    status = -3
	statusNoProgress status = -5
	fullWindow              = 15
)

// transfer lets a function take from the stream's input and output, and reports whether it did.
func (s *stream) transfer(run func(in, out *[]byte)) bool {
	in, out := s.in.Bytes(int(s.inSize)), s.out.Bytes(int(s.outSize))
	run(&in, &out)
	read, written := int(s.inSize)-len(in), int(s.outSize)-len(out)
	s.in, s.out, s.inSize, s.outSize = s.in.Add(read), s.out.Add(written), uint32(len(in)), uint32(len(out))
	return read+written > 0
}

func zlibFunctions() table {
	type streamPtr = mem.Ptr[stream]
	startInflating := func(c call, s streamPtr, window int32) status {
		c.Charge(decoderCost)
		s.At().state = c.inflaters.Add(newInflater(window))
		return statusOK
	}
	stopInflating := func(c call, s streamPtr) status {
		take(c, &c.inflaters, s.At().state, decoderCost).stop()
		return statusOK
	}
	return table{
		"Crc32": binding.Func3(func(_ call, sum uint32, data mem.Ptr[byte], size int32) uint32 {
			return crc32.Update(sum, crc32.IEEETable, data.Slice(size))
		}),
		"DeflateInit2_": binding.Func6(func(c call, s streamPtr, level, _, window, _, strategy int32) status {
			e, err := newDeflater(int(level), window, strategy)
			if err != nil {
				return statusBadUse
			}
			s.At().state = add(c, &c.encoders, e, encoderCost)
			return statusOK
		}),
		"Deflate": binding.Func2(func(c call, s streamPtr, flushCode int32) status {
			const finishCode = 4
			e, op := c.encoders.Get(s.At().state), operation(min(flushCode, 1))
			if flushCode == finishCode {
				op = finish
			}
			progressed := s.At().transfer(func(in, out *[]byte) { e.run(c.Thread, in, out, op) })
			return statusOf(e.isFinished(), progressed)
		}),
		"DeflateEnd": binding.Func1(func(c call, s streamPtr) status {
			take(c, &c.encoders, s.At().state, encoderCost)
			return statusOK
		}),
		"InflateInit2_": binding.Func2(startInflating),
		"InflateEnd":    binding.Func1(stopInflating),
		"InflateReset2_": binding.Func2(func(c call, s streamPtr, window int32) status {
			stopInflating(c, s)
			return startInflating(c, s, window)
		}),
		"Inflate": binding.Func2(func(c call, s streamPtr, _ int32) status {
			f := c.inflaters.Get(s.At().state)
			progressed := s.At().transfer(f.run)
			if len(f.pending) == 0 && f.err != nil && !errors.Is(f.err, io.EOF) {
				return statusBadData
			}
			return statusOf(len(f.pending) == 0 && f.err != nil, progressed)
		}),
	}
}

func statusOf(isFinished, progressed bool) status {
	switch {
	case isFinished:
		return statusEnd
	case progressed:
		return statusOK
	}
	return statusNoProgress
}

// newDeflater reads the format from the window, as zlib does: negative is raw, and above 15 is gzip.
func newDeflater(level int, window, strategy int32) (e *encoder, err error) {
	const huffmanOnly = 2
	// Go's matches may reach back a full window, so a smaller one gets none.
	if strategy == huffmanOnly || max(window, -window)&fullWindow != fullWindow {
		level = flate.HuffmanOnly
	}
	switch e = new(encoder); {
	case window < 0:
		e.writer, err = flate.NewWriter(&e.pending, level)
	case window > fullWindow:
		e.writer, err = gzip.NewWriterLevel(&e.pending, level)
	default:
		e.writer, err = zlib.NewWriterLevel(&e.pending, level)
	}
	return e, err
}

// An inflater runs one of Go's readers as a coroutine, which yields when it has output or has used all input. It is read
// a byte at a time, so nothing past the end of the stream is taken.
type inflater struct {
	input, pending []byte
	isStarved      bool
	err            error // io.EOF at the end

	yield        func() bool
	resume, stop func()
}

func newInflater(window int32) *inflater {
	f := new(inflater)
	f.resume, f.stop = platform.Coroutine(func(yield func() bool) {
		f.yield = yield
		var reader io.Reader
		reader, f.err = f.open(window)
		for buffer := make([]byte, 32<<10); f.err == nil; {
			var n int
			n, f.err = reader.Read(buffer)
			if f.pending = buffer[:n]; f.err == nil && !yield() {
				return
			}
		}
	})
	return f
}

func (f *inflater) open(window int32) (io.Reader, error) {
	switch {
	case window < 0:
		return flate.NewReader(f), nil
	case window <= fullWindow:
		return zlib.NewReader(f)
	}
	reader, err := gzip.NewReader(f)
	if err == nil {
		reader.Multistream(false)
	}
	return reader, err
}

func (f *inflater) ReadByte() (byte, error) {
	for len(f.input) == 0 {
		if f.isStarved = true; !f.yield() {
			return 0, io.ErrClosedPipe
		}
	}
	next := f.input[0]
	f.input, f.isStarved = f.input[1:], false
	return next, nil
}

func (f *inflater) Read(to []byte) (n int, err error) {
	if len(to) == 0 {
		return 0, nil
	}
	if to[0], err = f.ReadByte(); err != nil {
		return 0, err
	}
	n = copy(to[1:], f.input)
	f.input = f.input[n:]
	return n + 1, nil
}

func (f *inflater) run(in, out *[]byte) {
	for f.input = *in; ; f.resume() {
		n := copy(*out, f.pending)
		if *out, f.pending = (*out)[n:], f.pending[n:]; len(f.pending) > 0 || f.err != nil || f.isStarved && len(f.input) == 0 {
			*in, f.input = f.input, nil
			return
		}
	}
}
