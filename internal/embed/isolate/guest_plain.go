//go:build linux

package isolate

import (
	"context"
	"reflect"

	"github.com/vitro/vitro/internal/embed/bridge"
)

// Most calls of wrappers and of Func pass only numbers, truth values and strings. The guest serves those without allocating, since Go's
// collector would take the processor that the host spins on, and double their cost.

// A spareCall is what a line's last call has left for the next.
type spareCall struct {
	// call is nil unless nothing holds it any more. cancel is nil if it cannot be cancelled.
	call   *servedCall
	cancel context.CancelFunc
	args   []bridge.Value
}

// serveValueCall serves opCallPlain and opCallName.
func (g *guest) serveValueCall(request op, x *exchange) {
	within := callbackID(x.Uint())
	call := g.reuseCall(x, within)
	var function *ownFunction
	var name *bridge.Name
	var into any
	if request == opCallPlain {
		function = g.exports.get(x.takeID()).(*ownFunction)
	} else {
		name = g.takeName(x)
		into = x.takeTarget()
	}
	args := g.takeArguments(x, x.spare.args[:0])
	var result bridge.Value
	var err error
	if function != nil {
		result, err = function.plain(call, args)
	} else {
		result, err = g.rt.CallInto(call, name, args, into)
	}
	g.endCall(x, call, err)
	isPlain := false
	switch {
	case err != nil:
	case into != nil:
		x.put(reflect.ValueOf(into).Elem())
	case x.putPlain(result):
		isPlain = true
	default:
		x.putArgument(result.Any())
		isPlain = result.Any() == nil
	}
	// Whatever else has crossed may be bound to the context, as a stream is.
	if isPlain && within == 0 && x.mirrors == nil && !call.hasCalledBack.Load() {
		x.spare.call = call
		x.spare.cancel = x.cancel
	}
	clear(args)
	x.spare.args = args
}

// reuseCall is beginCall, with the line's spare if that fits.
func (g *guest) reuseCall(x *exchange, within callbackID) *servedCall {
	call := x.spare.call
	x.spare.call = nil
	if call == nil || within != 0 || (x.spare.cancel == nil) != (x.request == 0) {
		return g.beginCall(x, within)
	}
	if x.request != 0 {
		x.cancel = x.spare.cancel
		x.line.OnCancel(x.request, x.cancel)
	}
	// The last request may have been cancelled after its answer. From here on that is ignored.
	if call.Err() != nil {
		return g.beginCall(x, within)
	}
	call.setLine(x.line)
	return call
}
