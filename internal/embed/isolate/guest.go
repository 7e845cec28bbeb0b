//go:build linux

package isolate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/wire"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// In a sandbox this never returns, so the program's main package is not even initialized.
func init() {
	socket, shared := sandbox.Enter()
	if socket == nil {
		return
	}
	g := &guest{callbacks: map[callbackID]context.Context{}, names: map[nameKey]*bridge.Name{}}
	g.side = g
	g.packs = map[codecache.Fingerprint][]byte{}
	g.mostBytes = math.MaxInt64
	g.mirrors.all = map[mirrorKey]*mirror{}
	g.conn = wire.NewConn(wire.Config{
		Side: wire.Guest, Stream: socket, Shared: shared, Unshare: func() {}, MaxHeld: math.MaxInt64 / 2, Serve: g.serveLine,
	})
	// The first thread is bound to this goroutine, which would make each wake-up slower.
	go func() { _ = g.lose(g.conn.Run()) }()
	select {}
}

// A guest is the sandbox's side of the connection.
type guest struct {
	peer
	// rt is nil until it has started, and for a whole program.
	rt      *bridge.Runtime
	mirrors mirrors

	lastCallback atomic.Uint64
	mu           sync.Mutex
	// callbacks has the contexts of the Go functions that are running in the host.
	callbacks map[callbackID]context.Context
	names     map[nameKey]*bridge.Name

	// The host gives each pack only once.
	readingPack sync.Mutex
	packs       map[codecache.Fingerprint][]byte
}

func (g *guest) lose(reason error) error {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(vm.StatusFailed)
	return reason
}

func (g *guest) watch(*exchange) (stop func()) { return func() {} }

func (g *guest) unfit(class, message string) error {
	return &thrown{bridge.Thrown{Type: class, Message: message}}
}

func (g *guest) serve(request op, x *exchange) {
	switch request {
	case opStream:
		x.serveStream()
	case opIterate:
		x.serveIterate()
	case opNext:
		x.serveNext()
	case opCloseCursor:
		x.serveCloseCursor()
	case opRunProgram:
		g.runProgram(x)
	case opClose:
		if g.rt != nil {
			failOn(g.rt.Close())
		}
	case opCallPlain, opCallName:
		g.serveValueCall(request, x)
	default:
		g.serveCall(request, x)
	}
}

// configure must come before anything else that the host asks for.
func (g *guest) configure(own setup, imports map[string]any) (config bridge.Config, err error) {
	container.Assume(own.Container)
	footprint.Manage(int(own.MaxMemory))
	linux.NewMemoryFile = func(string) (int, error) { return g.askForFile(opMemoryFile, nil) }
	shared, err := g.share(own.Framework)
	if err != nil {
		return config, err
	}
	settings := g.settingsOf(own)
	settings.Imports = imports
	config, err = settings.Open(shared)
	if err != nil {
		return config, err
	}
	config.Lender = g
	config.Host.Supplier = supplier{g}
	g.completeGrants(config.Host.Grants, own)
	return config, nil
}

func (g *guest) share(framework string) (*host.Shared, error) {
	if framework != "" {
		return host.ShareFramework(framework)
	}
	image, err := g.askForMapping(opBundle, nil)
	if err != nil {
		return nil, err
	}
	return host.ShareImage(image)
}

func (g *guest) start(x *exchange) work {
	facade := *plainFacade
	facade.Object = x.takeHostType()
	facade.Decimal = x.takeHostType()
	g.faces.Handle = facade.Object
	g.faces.Decimal = facade.Decimal
	own := takeData[setup](x)
	imports := map[string]any{}
	for range x.Count() {
		key := x.Text()
		imports[key] = takeData[any](x)
	}
	x.mirrors = nil // They last.
	return func(ctx context.Context) (func(), error) {
		config, err := g.configure(own, imports)
		if err != nil {
			return nil, err
		}
		config.Facade = &facade
		g.rt, err = bridge.New(ctx, config)
		if err == nil {
			go g.reportEnd()
		}
		return nil, err
	}
}

func (g *guest) reportEnd() {
	<-g.rt.Done()
	_ = g.ask(context.Background(), opEnded, func(x *exchange) { x.putError(g.rt.Err()) }, nil) // The host answers by killing it.
}

func (g *guest) runProgram(x *exchange) {
	own := takeData[setup](x)
	program := takeData[programSetup](x)
	opened, err := g.configure(own, nil)
	failOn(err)
	config := opened.Host
	config.App = program.App.App(supplier{g}.isFile)
	config.Shared = nil
	config.JIT = engine.Config{Tier: program.Tier, Disabled: program.Disabled, Verify: program.Verify}
	config.Heap = gc.Config{Stress: program.Stress, StressCycles: program.StressCycles}
	h, err := host.New(config)
	failOn(err)
	footprint.ExpectLoading(h.ExpectedMethods())
	outcome, err := h.Run(program.Args)
	failOn(err)
	if outcome.Status == vm.StatusFailed {
		failOn(outcome.Err)
	}
	h.EndConnections()
	putData(x, int32(outcome.Status))
}

// A hostCause is the number under which the host remembers an error.
type hostCause valueID

func (hostCause) Error() string { return "an error of the host's" }

func (g *guest) takeCauses(x *exchange) []error { return []error{hostCause(x.takeID())} }

func (g *guest) putCauses(x *exchange, err error) {
	var chain []*thrown
	outer, _ := errors.AsType[*thrown](err)
	for ; outer != nil; outer, _ = outer.Inner.(*thrown) { //nolint:errorlint // It is what the facade has made.
		chain = append(chain, outer)
	}
	x.PutCount(len(chain))
	for i := len(chain) - 1; i >= 0; i-- {
		g.putException(x, chain[i])
	}
	code, hasExited := errors.AsType[exited](err)
	x.PutBool(hasExited)
	if hasExited {
		x.PutInt(int64(code))
	}
	putCause(x, err)
}

func putCause(x *exchange, err error) {
	cause, _ := errors.AsType[hostCause](err)
	x.putID(valueID(cause))
}

func (g *guest) putException(x *exchange, t *thrown) {
	x.PutString(t.Type)
	x.PutString(t.Message)
	x.PutString(t.StackTrace)
	putCause(x, t.Cause)
	x.PutBool(t.Object != nil)
	if t.Object != nil {
		g.putObject(x, reflect.ValueOf(t.Object))
	}
}
