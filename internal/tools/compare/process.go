package compare

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
)

// Processes is the [Runner] that starts one for each trial.
type Processes struct {
	command func(tier Tier, dir string) []string
	dir     string
	// The input is a file that can be read again from start, or else on tape, or else empty.
	input *os.File
	start int64
	tape  *tape
}

// NewProcesses takes a function that gives the command line of a process which will [Follow] a folder. The input may be nil.
func NewProcesses(command func(tier Tier, dir string) []string, input *os.File) (p *Processes, err error) {
	p = &Processes{command: command}
	p.dir, err = os.MkdirTemp("", "vitro-compare-")
	if err != nil || input == nil {
		return p, err
	}
	if info, err := input.Stat(); err == nil && info.Mode().IsRegular() {
		p.start, err = input.Seek(0, io.SeekCurrent)
		if err == nil {
			p.input = input
			return p, nil
		}
	}
	file, err := os.Create(filepath.Join(p.dir, "input"))
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.tape = &tape{source: input, file: file}
	return p, nil
}

// Close deletes the recorded input and outputs.
func (p *Processes) Close() (err error) {
	if p.tape != nil {
		err = p.tape.file.Close()
	}
	return errors.Join(err, os.RemoveAll(p.dir))
}

var errOutOfTime = errors.New("out of time")

// Run implements [Runner]. A run is over when its process is; any that it leaves behind in its group are killed.
func (p *Processes) Run(ctx context.Context, t Trial, limits Limits) (*Result, error) {
	plan, err := json.Marshal(t)
	if err == nil {
		err = os.WriteFile(filepath.Join(p.dir, trialFile), plan, 0o600)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(p.dir, journalFile), nil, 0o600)
	}
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	line := p.command(t.Tier, p.dir)
	command := exec.CommandContext(running, line[0], line[1:]...)
	if t.HasNoVectors {
		command.Env = append(os.Environ(), "DOTNET_EnableHWIntrinsic=0")
	}
	command.SysProcAttr = linux.DependentSession()
	result := &Result{}
	streams := &streams{stop: stop}
	err = p.connect(running, command, streams, result, limits.Output)
	began := time.Now()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		if limits.Time > 0 {
			timer := time.AfterFunc(limits.Time, func() { stop(errOutOfTime) })
			defer timer.Stop()
		}
		_ = command.Wait() // The state says it all.
		result.Time = time.Since(began)
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // There may be none left.
	}
	stop(nil)
	if err := errors.Join(context.Cause(ctx), err, streams.finish()); err != nil {
		return nil, err
	}
	result.Status = command.ProcessState.ExitCode()
	result.Ending = Died
	if result.Status < 0 {
		result.Status = 128 + int(command.ProcessState.Sys().(syscall.WaitStatus).Signal())
	}
	err = readJournal(filepath.Join(p.dir, journalFile), result)
	switch {
	case streams.hasFlooded:
		result.Ending = Flooded
	case result.Ending == Died && errors.Is(context.Cause(running), errOutOfTime):
		result.Ending = Stopped
	}
	return result, err
}

// streams are the pipes of one run, with the goroutines that serve them.
type streams struct {
	stop    context.CancelCauseFunc
	ours    []*os.File
	theirs  []*os.File
	serving sync.WaitGroup

	mu         sync.Mutex
	err        error
	hasFlooded bool
}

func (p *Processes) connect(ctx context.Context, command *exec.Cmd, s *streams, result *Result, limit int64) error {
	for to, output := range map[*io.Writer]*Output{&command.Stdout: &result.Stdout, &command.Stderr: &result.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		*to = w
		s.serve(r, w, func() (err error) {
			*output, err = record(&pipeReader{pipe: r}, p.dir, limit)
			return err
		})
	}
	switch {
	case p.input != nil:
		command.Stdin = p.input
		_, err := p.input.Seek(p.start, io.SeekStart)
		return err
	case p.tape != nil:
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		command.Stdin = r
		s.serve(w, r, func() error { return p.tape.play(ctx, w) })
	}
	return nil
}

func (s *streams) serve(ours, theirs *os.File, work func() error) {
	s.ours = append(s.ours, ours)
	s.theirs = append(s.theirs, theirs)
	s.serving.Go(func() {
		err := errors.Join(work(), ours.Close())
		if err == nil {
			return
		}
		s.stop(err)
		s.mu.Lock()
		defer s.mu.Unlock()
		if errors.Is(err, errFlood) {
			s.hasFlooded = true
		} else {
			s.err = err
		}
	})
}

// finish does not wait for the pipes to be closed, since a process that has left the group may hold them for good.
func (s *streams) finish() error {
	for _, pipe := range s.ours {
		_ = pipe.SetDeadline(time.Now()) // One that is closed has finished.
	}
	s.serving.Wait()
	for _, pipe := range s.theirs {
		s.err = errors.Join(s.err, pipe.Close())
	}
	return s.err
}

// A pipeReader ends with what its pipe holds at the deadline.
type pipeReader struct {
	pipe *os.File
	rest io.Reader
}

func (r *pipeReader) Read(to []byte) (int, error) {
	if r.rest != nil {
		return r.rest.Read(to)
	}
	n, err := r.pipe.Read(to)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	if err := r.pipe.SetDeadline(time.Time{}); err != nil {
		return 0, err
	}
	held, err := linux.UnreadBytes(int(r.pipe.Fd()))
	if err != nil {
		return 0, err
	}
	r.rest = io.LimitReader(r.pipe, int64(held))
	return r.rest.Read(to)
}
