package debug

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"unicode"

	"github.com/vitro/vitro/internal/base/linux/control"
)

// ServiceFor returns the name under which a process offers the debugger of a runtime. Most have "" as their own name.
func ServiceFor(name string) string { return strings.TrimSpace("debug " + name) }

// offers has the last for each service. A runtime that has just ended may not have withdrawn its own yet.
var offers struct {
	mu        sync.Mutex
	byService map[string]*offer
}

type offer struct {
	lifetime context.Context
	withdraw func()
}

// Offer lets the process's own user attach, until the runtime ends. The channel is closed when the first to do so has set its breakpoints.
func (d *Debugger) Offer(name string) (configured <-chan struct{}, err error) {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return nil, fmt.Errorf("the name %q has a control character", name)
	}
	service := ServiceFor(name)
	offers.mu.Lock()
	defer offers.mu.Unlock()
	if last := offers.byService[service]; last != nil {
		if last.lifetime.Err() == nil {
			return nil, fmt.Errorf("another runtime can be debugged under the name %q", name)
		}
		last.withdraw()
	}
	ready := make(chan struct{})
	noteReady := sync.OnceFunc(func() { close(ready) })
	withdraw, err := control.Offer(service, func(conn net.Conn) { d.Serve(conn, noteReady) })
	if err != nil {
		return nil, err
	}
	if offers.byService == nil {
		offers.byService = map[string]*offer{}
	}
	o := &offer{lifetime: d.rt.Lifetime(), withdraw: withdraw}
	offers.byService[service] = o
	context.AfterFunc(o.lifetime, func() { o.end(service) })
	return ready, nil
}

func (o *offer) end(service string) {
	offers.mu.Lock()
	defer offers.mu.Unlock()
	o.withdraw()
	if offers.byService[service] == o {
		delete(offers.byService, service)
	}
}
