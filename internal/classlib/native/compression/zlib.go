package compression

import (
	"errors"
	"hash/crc32"

	"github.com/klauspost/compress/flate"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/compression/inflate"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A stream is a PAL_ZStream.
type stream struct {
	in, out, _      mem.Addr
	state           platform.Handle
	inSize, outSize uint32
}

type streamPtr = mem.Ptr[stream]

func (s *stream) buffers() (in, out []byte) {
	return s.in.Bytes(mem.Size(s.inSize)), s.out.Bytes(mem.Size(s.outSize))
}

// advance moves past what a call has read and written, and returns its status.
func (s *stream) advance(read, written int, isFinished bool) status {
	s.in = s.in.Add(mem.Offset(read))
	s.inSize -= uint32(read)
	s.out = s.out.Add(mem.Offset(written))
	s.outSize -= uint32(written)
	switch {
	case isFinished:
		return statusEnd
	case read+written > 0:
		return statusOK
	}
	return statusNoProgress
}

// A status is one of zlib's results.
type status int32

const (
	statusOK              status = 0
	statusEnd             status = 1
	statusNeedsDictionary status = 2
	statusBadUse          status = -2
	statusBadData         status = -3
	statusNoProgress      status = -5
)

// A flushCode is a FlushCode.
type flushCode int32

const (
	noFlush     flushCode = 0
	syncFlush   flushCode = 2
	finishFlush flushCode = 4
	blockFlush  flushCode = 5
)

// A windowCode is zlib's windowBits, which also names the format: negative is raw, and 16 more is gzip.
type windowCode int32

func (w windowCode) split() (format inflate.Format, bits int, ok bool) {
	const gzipOffset = 16
	format, bits = inflate.Zlib, int(w)
	if w < 0 {
		format, bits = inflate.Raw, -bits
	} else if w > fullWindowBits {
		format, bits = inflate.Gzip, bits-gzipOffset
	}
	return format, bits, inflate.LeastWindowBits <= bits && bits <= fullWindowBits
}

var idleInflaters pool[inflate.Inflater]

// A zlibCall is what each of these functions is given.
type zlibCall struct {
	thread    *vm.Thread
	deflaters *states[deflater]
	inflaters *states[inflate.Inflater]
}

func zlibFunctions() binding.Table[zlibCall] {
	return binding.Table[zlibCall]{
		"Crc32": binding.Func3(func(_ zlibCall, sum uint32, data mem.Ptr[byte], size int32) uint32 {
			return crc32.Update(sum, crc32.IEEETable, data.Slice(size))
		}),
		"DeflateInit2_": binding.Func6(startDeflating),
		"Deflate":       binding.Func2(deflate),
		"DeflateEnd": binding.Func1(func(c zlibCall, s streamPtr) status {
			d := c.deflaters.remove(c.thread, s.At().state)
			if d == nil {
				return statusBadUse
			}
			idleDeflaters[d.method].put(d)
			return statusOK
		}),
		"InflateInit2_": binding.Func2(func(c zlibCall, s streamPtr, window windowCode) status {
			f := idleInflaters.get()
			result := resetInflater(f, window)
			if result == statusOK {
				s.At().state = c.inflaters.add(c.thread, f)
			}
			return result
		}),
		"InflateReset2_": binding.Func2(func(c zlibCall, s streamPtr, window windowCode) status {
			return resetInflater(c.inflaters.get(s.At().state), window)
		}),
		"Inflate": binding.Func2(expand),
		"InflateEnd": binding.Func1(func(c zlibCall, s streamPtr) status {
			idleInflaters.put(c.inflaters.remove(c.thread, s.At().state))
			return statusOK
		}),
	}
}

// startDeflating checks the memory level but does not use it: in zlib it sizes tables, and Go's have a fixed size.
func startDeflating(c zlibCall, s streamPtr, level, method int32, window windowCode, memoryLevel int32, how strategy) status {
	const mostMemory = 9
	if level == flate.DefaultCompression {
		level = defaultLevel
	}
	format, bits, ok := window.split()
	isLevelValid := flate.NoCompression <= level && level <= flate.BestCompression
	isMemoryValid := 1 <= memoryLevel && memoryLevel <= mostMemory
	isStrategyValid := defaultStrategy <= how && how <= fixedCodes
	if !ok || method != inflate.Deflated || !isLevelValid || !isMemoryValid || !isStrategyValid {
		return statusBadUse
	}
	d, err := newDeflater(format, int(level), bits, how)
	if err != nil {
		return statusBadUse
	}
	s.At().state = c.deflaters.add(c.thread, d)
	return statusOK
}

// deflate treats a request to end a block as a flush, since Go's writers always write a flush marker with it.
// WebSockets end a block and then flush, and need a marker even for an empty message.
func deflate(c zlibCall, s streamPtr, code flushCode) status {
	d := c.deflaters.get(s.At().state)
	var op operation
	switch {
	case d == nil:
		return statusBadUse
	case code == noFlush:
		op = process
	case code == finishFlush:
		op = finish
	case code == syncFlush, code == blockFlush:
		op = flush
	default:
		return statusBadUse
	}
	if code == blockFlush && d.wasSynced {
		d.encoder.isFlushed = false
	}
	d.wasSynced = code == syncFlush
	in, out := s.At().buffers()
	read, written, err := d.encoder.run(c.thread, d, in, out, op)
	if err != nil {
		return statusBadUse
	}
	return s.At().advance(read, written, d.encoder.isFinished())
}

func resetInflater(f *inflate.Inflater, window windowCode) status {
	format, bits, ok := window.split()
	if f == nil || !ok {
		return statusBadUse
	}
	f.Reset(format, 1<<bits)
	return statusOK
}

// expand always gives all the output that it can, which is all that the codes for flushing ask of zlib.
func expand(c zlibCall, s streamPtr, code flushCode) status {
	f := c.inflaters.get(s.At().state)
	if f == nil || code == blockFlush {
		return statusBadUse
	}
	read, written, err := f.Run(s.At().buffers())
	result := s.At().advance(read, written, f.IsFinished())
	switch {
	case errors.Is(err, inflate.ErrDictionary):
		return statusNeedsDictionary
	case err != nil:
		return statusBadData
	case code == finishFlush && result == statusOK:
		return statusNoProgress
	}
	return result
}
