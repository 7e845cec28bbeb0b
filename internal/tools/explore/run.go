package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

type runResponse struct {
	Output string `json:"output"`
	// Ending says how it ended.
	Ending string `json:"ending"`
	// Profile is what "vitro profile --json" wrote, or null.
	Profile json.RawMessage `json:"profile"`
}

// A boundedOutput stops the run that fills it.
type boundedOutput struct {
	text []byte
	stop func()
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	b.text = append(b.text, data[:min(len(data), maxOutput-len(b.text))]...)
	if len(b.text) == maxOutput {
		b.stop()
	}
	return len(data), nil
}

// run uses another process, since a program with pointers can break the one that it is in. The page stops it by hanging up.
func (s *Server) run(ctx context.Context, request options) (r runResponse, err error) {
	assembly, err := s.assemblyOf(request.Build)
	if err != nil {
		return r, err
	}
	s.running.Lock()
	defer s.running.Unlock()
	const timeToReport = 10 * time.Second
	ctx, stop := context.WithTimeout(ctx, s.Timeout+timeToReport)
	defer stop()
	report := filepath.Join(s.scratch, "profile.json")
	defer os.Remove(report) //nolint:errcheck // A run that was stopped wrote none.
	args := []string{"profile", "--json=" + report, "--framework=" + s.Framework.Dir}
	args = append(args, "--max-memory="+maxMemory, "--timeout="+s.Timeout.String())
	if request.IsQuick {
		args = append(args, "--tier=quick")
	}
	if len(request.Disabled) > 0 {
		args = append(args, "--disable="+strings.Join(request.Disabled, ","))
	}
	output := &boundedOutput{stop: stop}
	command := exec.CommandContext(ctx, s.Vitro, append(args, "--", assembly)...)
	command.Stdout = output
	command.Stderr = output
	command.WaitDelay = time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return r, err
	}
	_ = command.Wait() // The state says it all.
	// The program's own children end with it.
	if err := syscall.Kill(-command.Process.Pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
		return r, err
	}
	r.Output = string(output.text)
	r.Ending = command.ProcessState.String()
	switch {
	case len(output.text) == maxOutput:
		r.Ending = fmt.Sprintf("stopped after %d KB of output", maxOutput>>10)
	case ctx.Err() != nil:
		r.Ending = "stopped"
	}
	if written, _ := os.ReadFile(report); json.Valid(written) {
		r.Profile = written
	}
	return r, nil
}
