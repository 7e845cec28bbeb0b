package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// The limits of a run, beside Config.Timeout.
const (
	maxMemory = "1GB"
	maxOutput = 256 << 10
)

// A runEvent is one line of the answer to a run: some output, or at last how it ended.
type runEvent struct {
	// Output may end in the middle of a character.
	Output      []byte       `json:"output,omitempty"`
	Ending      string       `json:"ending,omitempty"`
	HasFailed   bool         `json:"hasFailed,omitempty"`
	Allocations *allocations `json:"allocations,omitempty"`
}

func (e runEvent) send(w http.ResponseWriter) error {
	if err := json.NewEncoder(w).Encode(e); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// A boundedOutput passes output to the page as it comes, and stops the run that fills it.
type boundedOutput struct {
	page http.ResponseWriter
	room int
	stop func()
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	taken := data[:min(len(data), b.room)]
	b.room -= len(taken)
	if b.room == 0 {
		b.stop()
	}
	if len(taken) == 0 {
		return len(data), nil
	}
	return len(data), runEvent{Output: taken}.send(b.page)
}

func (s *Server) serveRun(w http.ResponseWriter, r *http.Request) {
	request, err := decode[options](w, r)
	var b build
	if err == nil {
		b, err = s.buildNamed(request.Build)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	last, err := s.run(r.Context(), b, request, w)
	if err != nil {
		last = runEvent{Ending: err.Error(), HasFailed: true}
	}
	_ = last.send(w) // The page has gone.
}

// run uses another process, since a program with pointers can break the one that it is in. The page stops it by hanging up.
func (s *Server) run(ctx context.Context, b build, request options, page http.ResponseWriter) (last runEvent, err error) {
	s.running.Lock()
	defer s.running.Unlock()
	const timeToReport = 10 * time.Second
	ctx, stop := context.WithTimeout(ctx, s.Timeout+timeToReport)
	defer stop()
	report := filepath.Join(s.scratch, "allocations.pprof")
	defer os.Remove(report) //nolint:errcheck // A run that was stopped wrote none.
	output := &boundedOutput{page: page, room: maxOutput, stop: stop}
	command := exec.CommandContext(ctx, s.Vitro, s.runArguments(b, request, report)...)
	command.Stdout = output
	command.Stderr = output
	command.WaitDelay = time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return last, err
	}
	_ = command.Wait() // The state says it all.
	// The program's own children end with it.
	if err := syscall.Kill(-command.Process.Pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
		return last, err
	}
	last = runEvent{Ending: command.ProcessState.String(), HasFailed: !command.ProcessState.Success()}
	switch {
	case output.room == 0:
		last.Ending = fmt.Sprintf("stopped after %d KB of output", maxOutput>>10)
	case ctx.Err() != nil:
		last.Ending = "stopped"
	default:
		if written, _ := os.ReadFile(report); len(written) > 0 { // A run that crashed wrote none.
			last.Allocations, err = s.allocationsOf(b, written)
		}
	}
	return last, err
}

// runArguments asks for the tier that the panes show, so that the run allocates what they say.
func (s *Server) runArguments(b build, request options, report string) []string {
	tier := "optimized"
	if request.IsQuick {
		tier = "quick"
	}
	// With --json the tables stay out of the program's output.
	args := []string{"profile", "--output=" + report, "--json=" + filepath.Join(s.scratch, "tables.json"), "--framework=" + s.Framework.Dir}
	args = append(args, "--tier="+tier, "--max-memory="+maxMemory, "--timeout="+s.Timeout.String())
	if len(request.Disabled) > 0 {
		args = append(args, "--disable="+strings.Join(request.Disabled, ","))
	}
	return append(args, "--", b.assembly)
}
