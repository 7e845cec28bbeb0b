package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro"
)

// rates implements the rules' IRates.
type rates map[string]vitro.Decimal

func (r rates) Of(tier string) (vitro.Decimal, error) {
	if r[tier] == "" {
		return "", fmt.Errorf("there is no tier %q", tier)
	}
	return r[tier], nil
}

type quoteFunc = func(ctx context.Context, r rates, tier string, seats int) (vitro.Decimal, error)

// A version is the rules, compiled.
type version struct{ assembly []byte }

// A worker is one runtime, with the version that it has loaded.
type worker struct {
	rt      *vitro.Runtime
	version *version
	scope   *vitro.Scope
	quote   quoteFunc
}

// use loads a version, unless the worker has it. If that fails, it keeps the one that it had.
func (w *worker) use(v *version) error {
	if w.version == v {
		return nil
	}
	ctx := context.Background() // A request that is cancelled must not leave the worker half changed.
	scope, err := w.rt.NewScope(ctx)
	if err != nil {
		return err
	}
	quote, err := loadQuote(ctx, scope, v)
	if err != nil {
		return errors.Join(err, scope.Unload(ctx))
	}
	old := w.scope
	*w = worker{w.rt, v, scope, quote}
	if old == nil {
		return nil
	}
	return old.Unload(ctx)
}

func loadQuote(ctx context.Context, scope *vitro.Scope, v *version) (quoteFunc, error) {
	lib, err := scope.LoadBytes(ctx, v.assembly)
	if err != nil {
		return nil, err
	}
	return vitro.Func[quoteFunc](lib, "Rules::Quote")
}

type service struct {
	workers *vitro.Pool[*worker]
	rules   atomic.Pointer[version]
	rates   rates
	// patience is how long the rules get for one request.
	patience time.Duration
}

func newService(ctx context.Context, workers int) (s *service, err error) {
	s = &service{rates: rates{"gold": "25.00", "silver": "10.00"}, patience: 2 * time.Second}
	config := vitro.PoolConfig{Size: workers, Config: vitro.Config{MaxMemory: 64 << 20}}
	s.workers, err = vitro.NewPool(ctx, config, func(_ context.Context, rt *vitro.Runtime) (*worker, error) {
		return &worker{rt: rt}, nil
	})
	return s, err
}

// install tries new rules on one worker, and then makes them those of all later requests.
func (s *service) install(ctx context.Context, assembly []byte) error {
	v := &version{assembly}
	err := s.workers.Do(ctx, func(w *worker) error { return w.use(v) })
	if err == nil {
		s.rules.Store(v)
	}
	return err
}

func (s *service) quote(ctx context.Context, tier string, seats int) (price vitro.Decimal, err error) {
	err = s.workers.Do(ctx, func(w *worker) error {
		if err := w.use(s.rules.Load()); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, s.patience)
		defer cancel()
		price, err = w.quote(ctx, s.rates, tier, seats)
		return err
	})
	return price, err
}

func (s *service) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	seats, err := strconv.Atoi(request.FormValue("seats"))
	if err != nil {
		http.Error(response, "seats must be a number", http.StatusBadRequest)
		return
	}
	price, err := s.quote(request.Context(), request.FormValue("tier"), seats)
	if thrown, ok := errors.AsType[*vitro.Exception](err); ok {
		http.Error(response, thrown.Message, http.StatusUnprocessableEntity)
	} else if err != nil {
		http.Error(response, "the rules failed", http.StatusInternalServerError)
	} else {
		_, _ = fmt.Fprintln(response, price) // A client that has gone cannot be told.
	}
}
