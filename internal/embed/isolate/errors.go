//go:build linux

package isolate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"net"
	"os"
	"syscall"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
)

// An error crosses as its text, and as those of its causes that both sides know.

var (
	errOfName = &net.DNSError{Err: "no such host", IsNotFound: true}

	sentinels = []error{
		bridge.ErrClosed, bridge.ErrUnloaded, bridge.ErrStackOverflow, bridge.ErrFault, bridge.ErrFailFast, bridge.ErrUnhandled,
		context.Canceled, context.DeadlineExceeded, errors.ErrUnsupported, io.EOF, io.ErrUnexpectedEOF, io.ErrShortWrite,
		fs.ErrClosed, fs.ErrNotExist, fs.ErrPermission, fs.ErrInvalid, os.ErrDeadlineExceeded, errOfName,
	}
)

// A distantError stands for one of the peer's.
type distantError struct {
	text   string
	causes []error
}

func (e *distantError) Error() string   { return e.text }
func (e *distantError) Unwrap() []error { return e.causes }

func matches(err, sentinel error) bool {
	switch {
	case errors.Is(sentinel, errOfName):
		return errors.As(err, new(*net.DNSError))
	case errors.Is(sentinel, os.ErrDeadlineExceeded):
		ofNetwork, ok := errors.AsType[net.Error](err)
		return ok && ofNetwork.Timeout()
	}
	return errors.Is(err, sentinel)
}

func (x *exchange) putError(err error) {
	x.PutBool(err != nil)
	if err == nil {
		return
	}
	x.PutString(err.Error())
	errno, _ := errors.AsType[syscall.Errno](err)
	x.PutUint(uint64(errno))
	set := uint64(0)
	for i, sentinel := range sentinels {
		if matches(err, sentinel) {
			set |= 1 << i
		}
	}
	x.PutUint(set)
	x.peer.side.putCauses(x, err)
}

// takeError returns a cause itself if the error says no more than that, so that it can be compared.
func (x *exchange) takeError() error {
	if isThere := x.Bool(); !isThere {
		return nil
	}
	err := &distantError{text: x.takeText()}
	if errno := x.UpTo(math.MaxUint16); errno != 0 {
		err.causes = append(err.causes, syscall.Errno(errno))
	}
	set := x.Uint()
	for i, sentinel := range sentinels {
		if set&(1<<i) != 0 {
			err.causes = append(err.causes, sentinel)
		}
	}
	err.causes = append(x.peer.side.takeCauses(x), err.causes...)
	for _, cause := range err.causes {
		if _, isHosts := cause.(hostCause); isHosts { //nolint:errorlint // The host must get its own error back.
			break
		} else if cause.Error() == err.text {
			return cause
		}
	}
	return err
}

func (x *exchange) takeNeededError() error {
	err := x.takeError()
	wire.Require(err != nil, "an error is missing")
	return err
}

// withoutText keeps only the kind of an error, whose text may name the host's paths and addresses.
func withoutText(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // Only that very error is the end.
		return err
	}
	return &distantError{"the host refused or failed", []error{err}}
}
