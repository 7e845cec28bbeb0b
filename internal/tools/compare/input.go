package compare

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// A tape gives every run the same input. It reads its source only as far as some run has room for, so the source may be
// endless, or stay open with nothing to say.
type tape struct {
	source io.Reader
	file   *os.File
	length int64
	// arriving, if not nil, will carry the outcome of a read that is under way. That may outlast the run that asked for it.
	arriving chan arrival
	isAtEnd  bool
}

type arrival struct {
	data []byte
	err  error
}

// play writes the input from its start, until it ends, the run takes no more, or the context is done. One runs at a time.
func (t *tape) play(ctx context.Context, to io.Writer) error {
	buffer := make([]byte, 64<<10)
	for at := int64(0); at < t.length || !t.isAtEnd && ctx.Err() == nil; {
		if at == t.length {
			if err := t.extend(ctx, len(buffer)); err != nil {
				return err
			}
			continue
		}
		n, err := t.file.ReadAt(buffer[:min(int64(len(buffer)), t.length-at)], at)
		if err != nil {
			return err
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			break
		}
		at += int64(n)
	}
	return nil
}

func (t *tape) extend(ctx context.Context, most int) error {
	if t.arriving == nil {
		arriving := make(chan arrival, 1)
		t.arriving = arriving
		go func() {
			data := make([]byte, most)
			n, err := t.source.Read(data)
			arriving <- arrival{data[:n], err}
		}()
	}
	select {
	case <-ctx.Done():
		return nil
	case a := <-t.arriving:
		n, err := t.file.WriteAt(a.data, t.length)
		t.arriving = nil
		t.length += int64(n)
		t.isAtEnd = a.err != nil
		// nohup leaves an input that is open only for writing.
		if errors.Is(a.err, io.EOF) || errors.Is(a.err, syscall.EBADF) {
			return err
		}
		return errors.Join(a.err, err)
	}
}
