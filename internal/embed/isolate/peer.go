//go:build linux

package isolate

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sync"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A peer is what the host and the guest have in common.
type peer struct {
	conn *wire.Conn
	side side
	// faces has only the public types of handles and decimals.
	faces   convert.Table
	exports exports
	imports imports
	// mostBytes bounds a message that this side sends.
	mostBytes int64
}

// A side is where the host and the guest differ.
type side interface {
	// serve reads a request, and writes the reply.
	serve(op, *exchange)
	// lose is told that the connection is of no further use, and returns the error for those who wanted it.
	lose(reason error) error
	// watch is told that a request which can be cancelled has not been answered at once. The function is called when it is over.
	watch(*exchange) (stop func())
	// unfit returns the error for a value that cannot cross, with the name of an exception's class.
	unfit(class, message string) error

	// These are for a pointer, function, channel or interface that is not nil. They report false for a pointer that is plain.
	putLive(*exchange, reflect.Value) bool
	takeLive(*exchange, reflect.Value) bool
	// These are for what only one side can know of an error.
	putCauses(*exchange, error)
	takeCauses(*exchange) []error
}

// An exchange is a request and its reply, on either side. Its methods panic with a [wire.Violation] or a [failure].
type exchange struct {
	wire.Writer
	wire.Reader
	peer *peer
	line *wire.Line
	ctx  context.Context //nolint:containedctx // It lives for one request.
	// request is the number by which it can be cancelled, or zero.
	request uint64
	depth   int
	// file goes along with the message that is being written, and is then closed.
	file *os.File
	// kept holds the proxies that the message names, until the peer has read it.
	kept      []*proxy
	stopWatch func()
	// turn is nil unless takeTurn has been called.
	turn *sync.Mutex

	// The host's values that it lends in this exchange, and the guest's mirrors of those. Either may be nil.
	loans   *loanGroup
	mirrors *mirrorScope
	// cancel, if not nil, ends the context of the call that the guest serves.
	cancel context.CancelFunc
	// spare is that of the line on which a request has come.
	spare *spareCall
}

// A failure ends an exchange, and not the connection.
type failure struct{ error }

// An answeredFailure is one that the peer has met, such as a panic in a function of its own.
type answeredFailure struct{ error }

func (f answeredFailure) Unwrap() error { return f.error }

func failOn(err error) {
	if err != nil {
		panic(failure{err})
	}
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (p *peer) newExchange(ctx context.Context, line *wire.Line) *exchange {
	x := exchanges.Get().(*exchange)
	x.peer = p
	x.line = line
	x.ctx = ctx
	return x
}

func (x *exchange) free() {
	const mostKept = 128 << 10
	room := x.Message[:0]
	if cap(room) > mostKept {
		room = nil
	}
	clear(x.kept)
	*x = exchange{Writer: wire.Writer{Message: room}, kept: x.kept[:0]}
	exchanges.Put(x)
}

// ask makes a request on a line of its own. Either function may be nil.
func (p *peer) ask(ctx context.Context, request op, put, take func(*exchange)) error {
	line, err := p.conn.Open()
	if errors.Is(err, wire.ErrBusy) {
		return err
	} else if err != nil {
		return p.side.lose(err)
	}
	defer line.Close()
	x := p.newExchange(ctx, line)
	if ctx.Done() != nil {
		x.request = line.NextRequest()
		line.BeforeSleep = x.beginWatch
	}
	return x.ask(request, put, take)
}

// ask frees the exchange.
func (x *exchange) ask(request op, put, take func(*exchange)) (err error) {
	defer func() {
		err = x.peer.errorFor(recover())
		if x.stopWatch != nil {
			x.stopWatch()
		}
		x.loans.end(x.ctx)
		x.free()
	}()
	x.PutUint(uint64(request))
	x.PutUint(x.request)
	if put != nil {
		put(x)
	}
	x.send()
	answer := x.receive()
	for ; answer == opCallback; answer = x.receive() {
		wire.Require(request.runsProgram(), "a callback came where none can")
		x.serveCallback()
	}
	if answer == opFailure {
		failOn(answeredFailure{x.takeNeededError()})
	}
	wire.Require(answer == opReply, "a request came in place of an answer")
	if take != nil {
		take(x)
	}
	return nil
}

// errorFor takes what an exchange has panicked with, or nil.
func (p *peer) errorFor(recovered any) error {
	switch recovered := recovered.(type) {
	case nil:
		return nil
	case failure:
		return recovered.error
	case wire.Violation:
		return p.side.lose(recovered)
	case error:
		return recovered
	}
	return fmt.Errorf("%v", recovered)
}

func (x *exchange) beginWatch() {
	if x.stopWatch != nil || x.request == 0 {
		return
	}
	line, request := x.line, x.request
	stopWatching := x.peer.side.watch(x)
	stopCancelling := context.AfterFunc(x.ctx, func() { line.Cancel(request) })
	x.stopWatch = func() {
		stopCancelling()
		stopWatching()
	}
}

// serveCallback answers a request that has come in place of the reply.
func (x *exchange) serveCallback() {
	x.beginWatch()
	defer x.group().enter()()
	inner := x.peer.newExchange(x.ctx, x.line)
	defer inner.free()
	inner.Reader = x.Reader
	inner.answer(opCallback)
	x.kept = append(x.kept[:0], inner.kept...)
}

// serveLine answers the requests on one of the peer's lines, until the connection ends.
func (p *peer) serveLine(line *wire.Line) {
	defer func() { _ = p.errorFor(recover()) }()
	var kept []*proxy
	var spare spareCall
	for {
		content, err := line.Receive()
		if err != nil {
			return
		}
		x := p.newExchange(context.Background(), line)
		x.spare = &spare
		x.answer(x.open(content))
		kept = append(kept[:0], x.kept...)
		x.free()
	}
}

// answer serves a request that has been received, and sends the reply.
func (x *exchange) answer(request op) {
	defer x.endTurn()
	x.request = x.Uint()
	x.PutUint(uint64(opReply))
	err := x.serve(request)
	x.mirrors.end()
	if err != nil {
		x.Message = x.Message[:0]
		x.PutUint(uint64(opFailure))
		x.putError(err)
	}
	x.send()
}

// takeTurn holds a lock until the reply has been sent.
func (x *exchange) takeTurn(turn *sync.Mutex) {
	turn.Lock()
	x.turn = turn
}

func (x *exchange) endTurn() {
	if x.turn != nil {
		x.turn.Unlock()
	}
}

func (x *exchange) serve(request op) (err error) {
	hasReturned := false
	defer func() {
		recovered := recover()
		if recovered == nil && !hasReturned {
			_ = x.peer.side.lose(errGoexit)
		}
		err = x.peer.errorFor(recovered)
	}()
	x.peer.side.serve(request, x)
	x.charge(int64(len(x.Message)))
	hasReturned = true
	return nil
}

var errGoexit = errors.New("a Go function that it called ended its goroutine")

const (
	idSize    = 8
	countSize = 4
)

func (x *exchange) send() {
	released := x.peer.imports.takeReleased()
	for _, id := range released {
		x.Message = binary.LittleEndian.AppendUint64(x.Message, uint64(id))
	}
	x.Message = binary.LittleEndian.AppendUint32(x.Message, uint32(len(released)))
	err := x.line.Send(x.Message, x.file)
	if x.file != nil {
		_ = x.file.Close() // The peer has its own.
	}
	if err != nil {
		failOn(x.peer.side.lose(err))
	}
}

func (x *exchange) receive() op {
	content, err := x.line.Receive()
	if err != nil {
		failOn(x.peer.side.lose(err))
	}
	return x.open(content)
}

// open begins to read a message.
func (x *exchange) open(content []byte) op {
	end := len(content) - countSize
	wire.Require(end >= 0, "a message is too short")
	count := int(binary.LittleEndian.Uint32(content[end:]))
	wire.Require(count <= end/idSize, "a message lets go of more than it lists")
	for range count {
		end -= idSize
		x.peer.exports.release(valueID(binary.LittleEndian.Uint64(content[end:])))
	}
	x.Rest = content[:end]
	return op(x.UpTo(int(lastOp)))
}

// cancellable gives the request that is being served a context which the peer can end.
func (x *exchange) cancellable(parent context.Context) context.Context {
	if x.request == 0 {
		return parent
	}
	ctx, cancel := context.WithCancel(parent)
	x.cancel = cancel
	x.line.OnCancel(x.request, cancel)
	return ctx
}
