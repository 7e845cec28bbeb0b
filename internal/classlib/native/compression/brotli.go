package compression

import (
	"github.com/andybalholm/brotli"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type (
	sizePtr   = mem.Ptr[int]
	cursorPtr = mem.Ptr[mem.Addr]
)

// A buffer is given to Brotli as the addresses of its size and of its start.
type buffer struct {
	size  sizePtr
	start cursorPtr
}

func (b buffer) bytes() []byte { return b.start.Get().Bytes(mem.Size(b.size.Get())) }

func (b buffer) advance(count int) {
	b.start.Set(b.start.Get().Add(mem.Offset(count)))
	b.size.Set(b.size.Get() - count)
}

// A brotliParameter is a BrotliEncoderParameter.
type brotliParameter int32

const (
	qualityParameter brotliParameter = 1
	windowParameter  brotliParameter = 2
)

// A brotliCall is what each of these functions is given.
type brotliCall struct {
	thread   *vm.Thread
	encoders *states[brotliEncoder]
	decoders *states[brotliDecoder]
}

func brotliFunctions() binding.Table[brotliCall] {
	const defaultWindow = 22
	return binding.Table[brotliCall]{
		"BrotliEncoderCreateInstance": binding.Func3(func(c brotliCall, allocate, free, _ mem.Addr) platform.Handle {
			refuseAllocator(allocate, free)
			e := &brotliEncoder{options: brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: defaultWindow}}
			return c.encoders.add(c.thread, e)
		}),
		"BrotliEncoderDestroyInstance": binding.Proc1(func(c brotliCall, h platform.Handle) {
			if e := c.encoders.remove(c.thread, h); e != nil {
				e.release()
			}
		}),
		"BrotliEncoderSetParameter": binding.Func3(setParameter),
		"BrotliEncoderHasMoreOutput": binding.Func1(func(c brotliCall, h platform.Handle) platform.Bool {
			return platform.BoolOf(c.encoders.get(h).start().encoder.pending.Len() > 0)
		}),
		"BrotliEncoderCompressStream":    binding.Func7(compressStream),
		"BrotliEncoderCompress":          binding.Func7(compressAll),
		"BrotliEncoderMaxCompressedSize": binding.Func1(func(_ brotliCall, size int) int { return mostCompressed(size) }),

		"BrotliDecoderCreateInstance": binding.Func3(func(c brotliCall, allocate, free, _ mem.Addr) platform.Handle {
			refuseAllocator(allocate, free)
			return c.decoders.add(c.thread, newBrotliDecoder())
		}),
		"BrotliDecoderDestroyInstance": binding.Proc1(func(c brotliCall, h platform.Handle) {
			idleDecoders.put(c.decoders.remove(c.thread, h))
		}),
		"BrotliDecoderIsFinished": binding.Func1(func(c brotliCall, h platform.Handle) platform.Bool {
			return platform.BoolOf(c.decoders.get(h).result == brotliDone)
		}),
		"BrotliDecoderDecompressStream": binding.Func6(decompressStream),
		"BrotliDecoderDecompress":       binding.Func4(decompressAll),
	}
}

func refuseAllocator(allocate, free mem.Addr) {
	if allocate != 0 || free != 0 {
		panic(vm.Unsupported("an allocator of one's own for Brotli"))
	}
}

// setParameter fails once the stream has begun.
func setParameter(c brotliCall, h platform.Handle, parameter brotliParameter, value int32) platform.Bool {
	e := c.encoders.get(h)
	switch {
	case e.writer != nil:
		return 0
	case parameter == qualityParameter:
		e.options.Quality = int(value)
	case parameter == windowParameter:
		e.options.LGWin = int(value)
	default:
		panic(vm.Unsupported("Brotli's parameters other than the quality and the window"))
	}
	return 1
}

func compressStream(c brotliCall, h platform.Handle, op operation,
	inSize sizePtr, inStart cursorPtr, outSize sizePtr, outStart cursorPtr, total sizePtr,
) platform.Bool {
	if op > finish {
		panic(vm.Unsupported("metadata in a Brotli stream that is being written"))
	}
	e := c.encoders.get(h)
	in := buffer{inSize, inStart}
	out := buffer{outSize, outStart}
	w := e.start()
	read, written, err := w.encoder.run(c.thread, w.compressor, in.bytes(), out.bytes(), op)
	in.advance(read)
	out.advance(written)
	e.total += written
	if total != 0 {
		total.Set(e.total)
	}
	return platform.BoolOf(err == nil)
}

// compressAll needs no mode, which is only a hint about the data.
func compressAll(c brotliCall, quality, window, _ int32,
	inSize int, inStart mem.Addr, outSize sizePtr, outStart mem.Addr,
) platform.Bool {
	e := brotliEncoder{options: brotli.WriterOptions{Quality: int(quality), LGWin: int(window)}}
	in := inStart.Bytes(mem.Size(inSize))
	out := outStart.Bytes(mem.Size(outSize.Get()))
	most := mostCompressed(inSize)
	w := e.start()
	_, written, err := w.encoder.run(c.thread, w.compressor, in, out[:min(len(out), most)], finish)
	if err != nil || !w.encoder.isFinished() {
		written = 0
	}
	e.release()
	if written == 0 && len(out) >= most {
		written = len(appendUncompressed(out[:0], in))
	}
	outSize.Set(written)
	return platform.BoolOf(written > 0)
}

func decompressStream(c brotliCall, h platform.Handle,
	inSize sizePtr, inStart cursorPtr, outSize sizePtr, outStart cursorPtr, total sizePtr,
) brotliResult {
	d := c.decoders.get(h)
	in := buffer{inSize, inStart}
	out := buffer{outSize, outStart}
	read, written := d.run(in.bytes(), out.bytes())
	in.advance(read)
	out.advance(written)
	d.total += written
	if total != 0 {
		total.Set(d.total)
	}
	return d.result
}

func decompressAll(_ brotliCall, inSize int, in mem.Addr, outSize sizePtr, out mem.Addr) platform.Bool {
	d := newBrotliDecoder()
	_, written := d.run(in.Bytes(mem.Size(inSize)), out.Bytes(mem.Size(outSize.Get())))
	outSize.Set(written)
	isDone := d.result == brotliDone
	idleDecoders.put(d)
	return platform.BoolOf(isDone)
}
