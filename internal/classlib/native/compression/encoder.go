package compression

import (
	"bytes"
	"io"

	"github.com/vitro/vitro/internal/runtime/vm"
)

type writer interface {
	io.WriteCloser
	Flush() error
}

// An encoder adapts one of Go's writers to zlib's way of calling, in which the caller owns both buffers.
type encoder struct {
	// pending is where the writer writes.
	pending             bytes.Buffer
	isFlushed, isClosed bool
}

func (e *encoder) reset() {
	e.pending.Reset()
	e.isFlushed, e.isClosed = false, false
}

// An operation says how much of the input must be in the output.
type operation int32

const (
	process operation = iota
	flush
	finish
)

// run takes from the input and fills the output, as far as each goes.
func (e *encoder) run(t *vm.Thread, w writer, in, out []byte, op operation) (read, written int, err error) {
	const step = 128 << 10
	for err == nil {
		t.LeaveIfEnded()
		written += copy(out[written:], e.pending.Next(len(out)-written))
		switch {
		case e.pending.Len() > 0:
			return read, written, nil
		case read < len(in) && e.isClosed:
			err = io.ErrClosedPipe
		case read < len(in):
			part := in[read:min(read+step, len(in))]
			_, err = w.Write(part)
			read += len(part)
			e.isFlushed = false
		case op == finish && !e.isClosed:
			err = w.Close()
			e.isClosed = true
		case op == flush && !e.isClosed && !e.isFlushed:
			err = w.Flush()
			e.isFlushed = true
		default:
			return read, written, nil
		}
	}
	return read, written, err
}

func (e *encoder) isFinished() bool { return e.isClosed && e.pending.Len() == 0 }
