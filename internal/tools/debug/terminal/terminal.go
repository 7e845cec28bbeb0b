// Package terminal is the debugger's front end for a terminal, with the commands of Delve. It is a client of the Debug Adapter Protocol.
package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/tools/debug"
	"github.com/vitro/vitro/internal/tools/debug/adapter"
	"github.com/vitro/vitro/internal/tools/listing"
)

// Config says what to debug, and where the user is.
type Config struct {
	// Open starts the program, or attaches to it.
	Open       func() (*adapter.Target, error)
	IsAttached bool
	Settings   debug.Settings

	In  *os.File
	Out io.Writer
	// Interrupts has a value for each Ctrl+C.
	Interrupts <-chan os.Signal
}

// A session is one sitting, in which the program may be started several times.
type session struct {
	Config
	// target is nil once the program has ended.
	target *adapter.Target
	client *client
	// status is that with which it last ended.
	status    int
	isStarted bool
	// stop is nil while the program runs.
	stop *dap.StoppedEventBody
	// frames are those of the selected thread, and selected the index of one.
	thread, selected int
	frames           []dap.StackFrame

	breakpoints []*breakpoint
	lastNumber  int
	filters     []string
	displays    []string
	isLeaving   bool
}

// Run reads commands until the user leaves. It returns the exit status of a program that could not start, and otherwise zero.
func Run(config Config) (status int, err error) {
	s := &session{Config: config, filters: []string{"unhandled", "user-unhandled"}}
	defer s.close()
	if err := s.open(); errors.Is(err, errEnded) {
		s.close()
		return s.status, nil // It has said why.
	} else if err != nil {
		return 0, err
	}
	s.say("Type 'help' for a list of commands.")
	read := newReader(config.In, config.Out)
	var last string
	for !s.isLeaving {
		line, err := read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return 0, err
		}
		last = cmp.Or(strings.TrimSpace(line), last)
		if err := s.execute(last); err != nil {
			s.say("Command failed: %v", err)
		}
	}
	return 0, nil
}

// say prints a line. What the program's text holds cannot control the terminal.
func (s *session) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		_, _ = fmt.Fprintln(s.Out, listing.Escape(line)) // There is nowhere else to say it.
	}
}

func (s *session) open() (err error) {
	s.target, err = s.Open()
	if err != nil {
		return err
	}
	s.client = newClient(s.target.Conn, s.hear)
	s.isStarted = false
	s.stop = nil
	s.frames = nil
	request := "launch"
	if s.IsAttached {
		request = "attach"
	}
	s.Settings.StopAtEntry = !s.IsAttached
	if err := tell(s.client, request, s.Settings); err != nil {
		return err
	}
	if err := errors.Join(s.sendFilters(), s.sendAllBreakpoints()); err != nil || !s.IsAttached {
		return err
	}
	s.isStarted = true
	if err := errors.Join(tell(s.client, "configurationDone", struct{}{}), tell(s.client, "pause", dap.PauseArguments{})); err != nil {
		return err
	}
	return s.awaitAndShow()
}

func (s *session) close() {
	if s.target == nil {
		return
	}
	s.target.Close()
	for range s.client.messages { //nolint:revive // The reader ends once it has been heard.
	}
	s.status, _ = s.target.Wait()
	s.target = nil
}

func (s *session) hear(event dap.EventMessage) {
	switch e := event.(type) {
	case *dap.StoppedEvent:
		s.stop = &e.Body
	case *dap.OutputEvent:
		s.say("%s", strings.TrimSuffix(e.Body.Output, "\n"))
	case *dap.BreakpointEvent:
		s.noteBound(e.Body.Breakpoint)
	}
}

// await reports whether the program has stopped, and not ended.
func (s *session) await() bool {
	for s.stop == nil {
		select {
		case <-s.Interrupts:
			_ = tell(s.client, "pause", dap.PauseArguments{}) // If it has ended, the next turn finds out.
		case message, isOpen := <-s.client.messages:
			if event, ok := message.(dap.EventMessage); ok {
				s.hear(event)
			}
			if !isOpen {
				s.reportEnd()
				return false
			}
		}
	}
	return true
}

func (s *session) reportEnd() {
	status, isKnown := s.target.Wait()
	s.target.Close()
	s.target = nil
	if isKnown {
		s.say("The program has exited with status %d.", status)
	} else {
		s.say("The program has ended.")
	}
}

// run lets the program go on by a request, such as "next". Before it has started, any step ends at its first statement.
func (s *session) run(request string) error {
	if s.target == nil {
		return errEnded
	}
	select {
	case <-s.Interrupts: // That was not meant for this run.
	default:
	}
	if !s.isStarted {
		s.isStarted = true
		if err := tell(s.client, "configurationDone", struct{}{}); err != nil || !s.await() {
			return err
		}
		if request != "continue" || s.stop.Reason != "entry" {
			return s.show()
		}
	}
	stop := s.stop
	s.stop = nil
	if err := tell(s.client, request, dap.NextArguments{ThreadId: s.thread, Granularity: "line"}); err != nil {
		s.stop = stop
		return err
	}
	return s.awaitAndShow()
}

func (s *session) awaitAndShow() error {
	if !s.await() {
		return nil
	}
	return s.show()
}
