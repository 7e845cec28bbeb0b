//go:build linux

package isolate

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

var priming sync.Mutex

// prime compiles the start of the class library, unless that has been done. No guest may add code, so each would compile it anew.
// It runs a runtime in the host, with nothing of any guest's in it.
func prime(settings bridge.Settings, shared *host.Shared, code codecache.Layers) {
	mark := codecache.FingerprintOf(fmt.Append(nil, "primed", host.BuildID(), code.Identify(shared.App.Framework.CoreLib(), nil)))
	priming.Lock()
	defer priming.Unlock()
	if code.Read(mark) != nil {
		return
	}
	own := bridge.Settings{Facade: plainFacade, CacheDir: settings.CacheDir, MaxMemory: 1 << 30, MaxThreads: 16, Grace: time.Minute}
	ctx := context.Background()
	config, err := own.Open(shared)
	if err != nil {
		return
	}
	rt, err := bridge.New(ctx, config)
	if err != nil {
		return // The guest meets the same error.
	}
	for _, call := range []struct {
		assembly, member string
		args             []bridge.Value
	}{
		{"System.Console", "System.Console::WriteLine(double)", []bridge.Value{bridge.Any(1.5)}},
		{"System.Console", "System.Console::WriteLine(int)", []bridge.Value{bridge.Any(1)}},
		{"System.Console", "System.Console::ReadLine()", nil},
		{"System.Private.CoreLib", "System.Int32::Parse(string)", []bridge.Value{bridge.String("none")}},
		{"System.Private.CoreLib", "System.Threading.Tasks.Task::Delay(int)", []bridge.Value{bridge.Any(1)}},
	} {
		_, _ = rt.CallInto(ctx, bridge.NewName(call.assembly, call.member), call.args, nil) // One throws, and a bundle may lack any.
	}
	if err := rt.Close(); err == nil {
		code.Write(mark, mark[:])
	}
}

// plainFacade is for runtimes whose values no user sees. A guest's has the host's types.
var plainFacade = &bridge.Facade{
	Object:    reflect.TypeFor[*bridge.Handle](),
	Decimal:   reflect.TypeFor[plainDecimal](),
	Exception: func(t bridge.Thrown) error { return &thrown{t} },
	Exit:      func(code int) error { return exited(code) },
	Limit:     func(field, allowed string) error { return &LimitError{field, allowed} },
}

type plainDecimal string

type thrown struct{ bridge.Thrown }

func (t *thrown) Error() string { return t.Type + ": " + t.Message }
func (t *thrown) Unwrap() error { return errors.Join(t.Cause, t.Inner) }

type exited int

func (e exited) Error() string { return fmt.Sprintf("the program called Environment.Exit(%d)", int(e)) }
