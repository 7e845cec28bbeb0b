package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/tools/profile"
)

// A Profile says where a process spent its time, as tables and for "go tool pprof".
type Profile struct {
	Report profile.Report `json:"report"`
	Pprof  []byte         `json:"pprof"`
}

// serveProfile samples until the client says more or hangs up, or until the program ends.
func (t *Target) serveProfile(in *json.Decoder, out *json.Encoder) {
	t.profiling.RLock()
	defer t.profiling.RUnlock()
	stop := make(chan struct{})
	go func() {
		defer close(stop)
		_ = in.Decode(new(request)) // A failure ends the profile too.
	}()
	confirm := func() { _ = send(out, response{IsSampling: new(true)}, nil) } // If the client has gone, stop is closed.
	taken, err := t.takeProfile(confirm, stop)
	_ = send(out, response{Profile: taken}, err) // The client has gone.
}

// AwaitProfile comes before the process exits. It gives a profile that the program's end has cut short some time to be sent.
func (t *Target) AwaitProfile() {
	const patience = 5 * time.Second
	if t.profiling.TryLock() {
		t.profiling.Unlock()
		return
	}
	sent := make(chan struct{})
	go func() {
		t.profiling.Lock()
		defer t.profiling.Unlock()
		close(sent)
	}()
	select {
	case <-sent:
	case <-time.After(patience):
	}
}

func (t *Target) takeProfile(confirm func(), stop <-chan struct{}) (*Profile, error) {
	const period, settleEvery = time.Millisecond, 200 * time.Millisecond
	if !t.OwnsProcess {
		return nil, errors.New("vitro does not support profiling an embedded runtime from outside; its program can use ServeCPUProfile")
	}
	sampler, err := t.Host.Engine.AttachSampler(period)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	used := linux.ProcessorTime()
	confirm()
	ticker := time.NewTicker(settleEvery)
	defer ticker.Stop()
	for isOver := false; !isOver; {
		select {
		case <-ticker.C:
			sampler.Settle()
		case <-stop:
			isOver = true
		case <-t.Host.Runtime.Ended():
			isOver = true
		}
	}
	used = linux.ProcessorTime() - used
	elapsed := time.Since(began)
	samples, err := t.Host.Engine.DetachSampler()
	if err != nil {
		return nil, err
	}
	taken := profile.OfSamples(samples, used, elapsed)
	for _, a := range t.Host.Runtime.Types.Assemblies() {
		if bundled := t.Host.Assemblies.BundledSymbols(a.Module()); bundled != nil {
			taken.SetPDB(a.Module(), bundled)
		}
	}
	report := taken.Report()
	report.Tree = taken.Tree()
	var pprof bytes.Buffer
	err = taken.WritePprof(&pprof, t.Host.Main.Name().Name)
	return &Profile{report, pprof.Bytes()}, err
}
