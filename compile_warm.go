package vitro

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// compilerIdleTime is how long a compiler is kept. It takes over 100 MB.
const compilerIdleTime = 2 * time.Minute

// A compilerKey tells which compilations may share a compiler.
type compilerKey struct {
	sdk        sdk.SDK
	cacheDir   string
	isIsolated bool
}

// A compilerSet keeps compilers between compilations.
type compilerSet struct {
	mu   sync.Mutex
	warm map[compilerKey]*warmCompiler
}

var warmCompilers = compilerSet{warm: map[compilerKey]*warmCompiler{}}

// A warmCompiler is one that is shared. The set's lock guards users and idle.
type warmCompiler struct {
	start func() (*roslyn, error)
	users int
	idle  *time.Timer
}

// compile returns as soon as the context ends. The compiler is left to notice that, since others may be using it.
func (s *compilerSet) compile(ctx context.Context, key compilerKey, job compileJob) ([]byte, error) {
	type result struct {
		assembly []byte
		err      error
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The caller may change these once this has returned.
	job.sources = maps.Clone(job.sources)
	job.references = slices.Clone(job.references)
	for i, reference := range job.references {
		job.references[i] = slices.Clone(reference)
	}
	done := make(chan result, 1)
	go func() {
		assembly, err := s.compileShared(ctx, key, job)
		if errors.Is(err, ErrClosed) && ctx.Err() == nil {
			// Some source has ended the compiler, as by overflowing its stack. It may have been another caller's.
			assembly, err = compileAlone(ctx, key, job)
		}
		done <- result{assembly, err}
	}()
	select {
	case r := <-done:
		return r.assembly, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func compileAlone(ctx context.Context, key compilerKey, job compileJob) ([]byte, error) {
	compiler, err := startRoslyn(key)
	if err != nil {
		return nil, err
	}
	defer compiler.close()
	return compiler.compile(ctx, job)
}

func (s *compilerSet) compileShared(ctx context.Context, key compilerKey, job compileJob) ([]byte, error) {
	w := s.borrow(key)
	defer s.giveBack(key, w)
	compiler, err := w.start()
	if err != nil {
		s.forget(key, w)
		return nil, err
	}
	assembly, err := compiler.compile(ctx, job)
	if compiler.rt.Err() != nil {
		s.forget(key, w)
	}
	return assembly, err
}

func (s *compilerSet) borrow(key compilerKey) *warmCompiler {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.warm[key]
	if w == nil {
		w = &warmCompiler{start: sync.OnceValues(func() (*roslyn, error) { return startRoslyn(key) })}
		s.warm[key] = w
	}
	if w.idle != nil {
		w.idle.Stop()
	}
	w.users++
	return w
}

func (s *compilerSet) giveBack(key compilerKey, w *warmCompiler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.users--
	if w.users > 0 {
		return
	}
	wait := compilerIdleTime
	if s.warm[key] != w {
		wait = 0
	}
	w.idle = time.AfterFunc(wait, func() {
		if !s.forgetIfUnused(key, w) {
			return
		}
		if compiler, err := w.start(); err == nil {
			compiler.close()
		}
	})
}

// forget has later compilations start a new compiler.
func (s *compilerSet) forget(key compilerKey, w *warmCompiler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warm[key] == w {
		delete(s.warm, key)
	}
}

func (s *compilerSet) forgetIfUnused(key compilerKey, w *warmCompiler) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.users == 0 && s.warm[key] == w {
		delete(s.warm, key)
	}
	return w.users == 0
}
