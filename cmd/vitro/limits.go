package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/vm"
)

const statusTimeout = 124

func (p *programFlags) addLimits(cmd *cobra.Command) {
	cmd.Flags().Var((*sizeFlag)(&p.config.MaxMemory), "max-memory", "bound the heap, stacks, code, types and native blocks, as in 256MB")
	cmd.Flags().Var((*timeoutFlag)(&p.timeout), "timeout", "stop the program after this long, as in 30s, with status 124")
}

func (p *programFlags) addProcessorLimit(cmd *cobra.Command) {
	cmd.Flags().Var((*timeoutFlag)(&p.processorTime), "max-cpu", "stop the program once its threads have run for this long in all")
}

// startClock ends a runtime at either limit on time, unless the function that it returns is called first.
func (p *programFlags) startClock(h *host.Host) (stop func() bool) {
	if p.processorTime > 0 {
		go p.watchProcessorTime(h)
	}
	if p.timeout == 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(p.timeout, func() { stopAtLimit(h, p.timeoutError()) }).Stop
}

func stopAtLimit(h *host.Host, reason error) {
	printStacks(h)
	h.Runtime.End(vm.Outcome{Status: statusTimeout, Err: reason})
}

func (p *programFlags) watchProcessorTime(h *host.Host) {
	const shortestWait = 5 * time.Millisecond
	end := linux.ProcessorTime() + p.processorTime
	for left := p.processorTime; left > 0; left = end - linux.ProcessorTime() {
		select {
		case <-h.Runtime.Ended():
			return
		case <-time.After(max(left/time.Duration(runtime.NumCPU()), shortestWait)):
		}
	}
	stopAtLimit(h, p.processorTimeError())
}

func (p *programFlags) timeoutError() error {
	return fmt.Errorf("the program was stopped after %v, as --timeout asks", p.timeout)
}

func (p *programFlags) processorTimeError() error {
	return fmt.Errorf("the program was stopped after %v of processor time, as --max-cpu asks", p.processorTime)
}

type timeoutFlag time.Duration

func (t *timeoutFlag) String() string { return "" }
func (t *timeoutFlag) Type() string   { return "DURATION" }

func (t *timeoutFlag) Set(text string) error {
	duration, err := time.ParseDuration(text)
	*t = timeoutFlag(duration)
	if err != nil || duration <= 0 {
		return errors.New("give a time with its unit, such as 500ms, 30s or 2m")
	}
	return nil
}

type sizeFlag int

func (s *sizeFlag) String() string { return "" }
func (s *sizeFlag) Type() string   { return "SIZE" }

// Set takes K, M, G and T as powers of 1024, with or without B or iB.
func (s *sizeFlag) Set(text string) error {
	parts := regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`).FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return errors.New("give a size such as 256MB or 2GB")
	}
	size, _ := strconv.ParseFloat(parts[1], 64) // One that is too large is infinite.
	if parts[2] != "" {
		size *= math.Pow(1024, float64(strings.Index("KMGT", parts[2])+1))
	}
	if size < host.MinMemory {
		return fmt.Errorf("a program needs at least %dMB", host.MinMemory>>20)
	}
	*s = sizeFlag(min(size, 1<<60))
	return nil
}
