package compression

import (
	"bytes"
	"errors"
	"io"

	"github.com/andybalholm/brotli"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
)

type (
	sizePtr   = mem.Ptr[int]
	cursorPtr = mem.Ptr[mem.Addr]
)

type brotliResult int32

const (
	brotliFailed brotliResult = iota
	brotliDone
	brotliNeedsInput
	brotliNeedsOutput
)

type brotliDecoder struct {
	input      bytes.Reader
	reader     *brotli.Reader
	pending    []byte
	buffer     [32 << 10]byte
	isFinished bool
}

// advance lets a function take from buffers that are given by their starts and sizes.
func advance(inSize sizePtr, inStart cursorPtr, outSize sizePtr, outStart cursorPtr, run func(in, out *[]byte)) {
	in, out := inStart.Get().Bytes(inSize.Get()), outStart.Get().Bytes(outSize.Get())
	run(&in, &out)
	inStart.Set(inStart.Get().Add(inSize.Get() - len(in)))
	outStart.Set(outStart.Get().Add(outSize.Get() - len(out)))
	inSize.Set(len(in))
	outSize.Set(len(out))
}

func brotliFunctions() table {
	const defaultWindow = 22
	return table{
		"BrotliEncoderCreateInstance": binding.Func3(func(c call, _, _, _ mem.Addr) platform.Handle {
			return add(c, &c.encoders, &encoder{quality: brotli.BestCompression, window: defaultWindow}, encoderCost)
		}),
		"BrotliEncoderDestroyInstance": binding.Proc1(func(c call, h platform.Handle) { take(c, &c.encoders, h, encoderCost) }),
		"BrotliEncoderSetParameter": binding.Func3(func(c call, h platform.Handle, parameter, value int32) platform.Bool {
			const quality, window = 1, 2
			switch e := c.encoders.Get(h); parameter {
			case quality:
				e.quality = int(value)
			case window:
				e.window = int(value)
			}
			return 1
		}),
		"BrotliEncoderHasMoreOutput": binding.Func1(func(c call, h platform.Handle) platform.Bool {
			return platform.BoolOf(c.encoders.Get(h).pending.Len() > 0)
		}),
		"BrotliEncoderCompressStream": binding.Func7(func(c call, h platform.Handle, op operation, inSize sizePtr, in cursorPtr, outSize sizePtr, out cursorPtr, _ sizePtr) platform.Bool {
			advance(inSize, in, outSize, out, func(in, out *[]byte) { c.encoders.Get(h).asBrotli().run(c.Thread, in, out, op) })
			return 1
		}),
		"BrotliEncoderCompress": binding.Func7(func(c call, quality, window, _ int32, inSize int, inStart mem.Addr, outSize sizePtr, outStart mem.Addr) platform.Bool {
			e, in, out := &encoder{quality: int(quality), window: int(window)}, inStart.Bytes(inSize), outStart.Bytes(outSize.Get())
			e.asBrotli().run(c.Thread, &in, &out, finish)
			outSize.Set((outSize.Get() - len(out)) * int(platform.BoolOf(e.isFinished())))
			return platform.BoolOf(e.isFinished())
		}),
		// The worst case is stored blocks of 16 KB, each with a header.
		"BrotliEncoderMaxCompressedSize": binding.Func1(func(_ call, size int) int { return size + 4*(size>>14) + 2 + 4*min(size, 1) }),

		"BrotliDecoderCreateInstance": binding.Func3(func(c call, _, _, _ mem.Addr) platform.Handle {
			return add(c, &c.brotliDecoders, newBrotliDecoder(), decoderCost)
		}),
		"BrotliDecoderDestroyInstance": binding.Proc1(func(c call, h platform.Handle) { take(c, &c.brotliDecoders, h, decoderCost) }),
		"BrotliDecoderIsFinished": binding.Func1(func(c call, h platform.Handle) platform.Bool {
			d := c.brotliDecoders.Get(h)
			return platform.BoolOf(d.isFinished && len(d.pending) == 0)
		}),
		"BrotliDecoderDecompressStream": binding.Func6(func(c call, h platform.Handle, inSize sizePtr, in cursorPtr, outSize sizePtr, out cursorPtr, _ sizePtr) (result brotliResult) {
			advance(inSize, in, outSize, out, func(in, out *[]byte) { result = c.brotliDecoders.Get(h).run(in, out) })
			return result
		}),
		"BrotliDecoderDecompress": binding.Func4(func(_ call, inSize int, inStart mem.Addr, outSize sizePtr, outStart mem.Addr) platform.Bool {
			in, out := inStart.Bytes(inSize), outStart.Bytes(outSize.Get())
			result := newBrotliDecoder().run(&in, &out)
			outSize.Set(outSize.Get() - len(out))
			return platform.BoolOf(result == brotliDone)
		}),
	}
}

func (e *encoder) asBrotli() *encoder {
	if e.writer == nil {
		e.writer = brotli.NewWriterOptions(&e.pending, brotli.WriterOptions{Quality: e.quality, LGWin: e.window})
	}
	return e
}

func newBrotliDecoder() *brotliDecoder {
	d := new(brotliDecoder)
	d.reader = brotli.NewReader(&d.input)
	return d
}

// run relies on the reader's going on after it has met the end of its input too early.
func (d *brotliDecoder) run(in, out *[]byte) brotliResult {
	d.input.Reset(*in)
	defer func() { *in = (*in)[len(*in)-d.input.Len():] }()
	for {
		n := copy(*out, d.pending)
		switch *out, d.pending = (*out)[n:], d.pending[n:]; {
		case len(d.pending) > 0:
			return brotliNeedsOutput
		case d.isFinished:
			return brotliDone
		}
		n, err := d.reader.Read(d.buffer[:])
		switch d.pending = d.buffer[:n]; {
		case err == nil:
		case errors.Is(err, io.ErrUnexpectedEOF):
			return brotliNeedsInput
		case errors.Is(err, io.EOF), err.Error() == "brotli: excessive input":
			d.isFinished = true
		default:
			return brotliFailed
		}
	}
}
