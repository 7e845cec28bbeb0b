package vitro

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/tools/heap"
	"github.com/vitro/vitro/internal/tools/live"
	"github.com/vitro/vitro/internal/tools/stacks"
)

// inspected returns the parts of a runtime that can be looked into.
func (rt *Runtime) inspected() (*host.Host, error) {
	if rt.local == nil {
		return nil, fmt.Errorf("%w: vitro cannot look inside a runtime that has Config.Isolated", errors.ErrUnsupported)
	}
	return rt.local.Host(), rt.Err()
}

func (rt *Runtime) writeReport(ctx context.Context, w io.Writer, kind reportKind) error {
	h, err := rt.inspected()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	var report bytes.Buffer
	made := make(chan error, 1)
	go func() { made <- makeReport(h, &report, kind) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-made:
		if err != nil {
			return cmp.Or(rt.Err(), err)
		}
	}
	_, err = report.WriteTo(w)
	return err
}

// makeReport quotes no source, since a guest's PDB can name any file of the host.
func makeReport(h *host.Host, w io.Writer, kind reportKind) error {
	if kind == stacksReport {
		report, err := stacks.Take(h)
		if err != nil {
			return err
		}
		return report.Listing(nil).Print(w, false)
	}
	snapshot, err := heap.Take(h.Runtime, heap.Options{Paths: heap.DefaultPaths})
	switch {
	case err != nil:
		return err
	case kind == heapProfile:
		return snapshot.WritePprof(w)
	}
	return snapshot.Listing(heap.View{Rows: heap.DefaultRows}).Print(w, false)
}

func (rt *Runtime) expose(name string) (hide func(), err error) {
	h, err := rt.inspected()
	if err != nil {
		return nil, err
	}
	withdraw, err := live.Expose(name, &live.Target{Host: h})
	if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(h.Runtime.Lifetime(), withdraw)
	return func() {
		stopWatching()
		withdraw()
	}, nil
}
