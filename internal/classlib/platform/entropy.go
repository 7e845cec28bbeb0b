package platform

import (
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"sync"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A randomSource takes the place of the system's entropy.
//
// What must be secret comes straight from the reader. Seeds do not, since the thread pool asks for one whenever it adds a thread, and
// what a program gets would then depend on timing. For the same reason, calls from Go have seeds of their own.
type randomSource struct {
	reading sync.Mutex
	reader  io.Reader

	seeding              sync.Mutex
	forCalls, forThreads *mathrand.ChaCha8
}

// UseRandom takes a reader for all entropy, or nil for the system's. It reads the first bytes at once.
func (g *Grants) UseRandom(reader io.Reader) error {
	if reader == nil {
		return nil
	}
	source := &randomSource{reader: reader}
	var seed [32]byte
	if err := source.fill(seed[:]); err != nil {
		return err
	}
	source.forCalls = mathrand.NewChaCha8(seed)
	_, _ = source.forCalls.Read(seed[:]) // It never fails.
	source.forThreads = mathrand.NewChaCha8(seed)
	g.random = source
	return nil
}

func (s *randomSource) fill(to []byte) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	if _, err := io.ReadFull(s.reader, to); err != nil {
		return fmt.Errorf("reading %d bytes of Config.Random: %w", len(to), err)
	}
	return nil
}

// HasOwnEntropy reports whether random bytes are not the system's.
func (p *Process) HasOwnEntropy() bool { return p.Grants != nil && p.Grants.random != nil }

// FillSeed gives random bytes that need not be secret.
func (p *Process) FillSeed(t *vm.Thread, to []byte) {
	if !p.HasOwnEntropy() {
		_, _ = rand.Read(to) // It never fails.
		return
	}
	source := p.Grants.random
	source.seeding.Lock()
	defer source.seeding.Unlock()
	generator := source.forThreads
	if t.Loan.Borrower != nil {
		generator = source.forCalls
	}
	_, _ = generator.Read(to) // It never fails.
}

// FillRandom gives random bytes that must be secret, or ends the runtime. It may let the collector run.
func (p *Process) FillRandom(t *vm.Thread, to []byte) {
	if !p.HasOwnEntropy() {
		_, _ = rand.Read(to) // It never fails.
		return
	}
	t.Block(func() { _, _ = p.Entropy(t).Read(to) }) // If that fails, Block does not return.
}

// Entropy returns the source of FillRandom, for a thread that is in Block. It fails only once the runtime has ended.
func (p *Process) Entropy(t *vm.Thread) io.Reader { return entropy{p, t} }

type entropy struct {
	process *Process
	thread  *vm.Thread
}

func (e entropy) Read(to []byte) (int, error) {
	switch {
	case e.thread.Runtime.IsEnded():
		return 0, vm.ErrEnded
	case !e.process.HasOwnEntropy():
		return rand.Read(to)
	}
	defer e.process.Grants.EnterEmbedder()()
	if err := e.process.Grants.random.fill(to); err != nil {
		// An exception could be caught, and the program would go on with a key of zeros.
		e.thread.Runtime.End(vm.Outcome{Status: vm.StatusFailed, Err: err, Thread: e.thread})
		return 0, err
	}
	return len(to), nil
}
