package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/format/sourcemap"
)

// shorten leaves the current folder out of a path.
func shorten(path string) string {
	dir, _ := os.Getwd() // Without it, the path stays whole.
	if rest, ok := strings.CutPrefix(path, dir+"/"); ok && dir != "" {
		return rest
	}
	return path
}

func describe(f dap.StackFrame) string {
	if f.Source == nil {
		return f.Name
	}
	return fmt.Sprintf("%s %s:%d", f.Name, shorten(f.Source.Path), f.Line)
}

func marker(isCurrent bool) string {
	if isCurrent {
		return "=>"
	}
	return "  "
}

// stopped returns why there is nothing to look at, or nil.
func (s *session) stopped() error {
	switch {
	case s.target == nil:
		return errEnded
	case s.stop == nil:
		return errors.New("the program has not started; type 'continue' or 'next'")
	}
	return nil
}

func (s *session) current() (dap.StackFrame, error) {
	if err := s.stopped(); err != nil {
		return dap.StackFrame{}, err
	}
	if len(s.frames) == 0 {
		return dap.StackFrame{}, errors.New("the thread has no managed frames")
	}
	return s.frames[s.selected], nil
}

// framesOf also returns the index of the first that has source, or else zero.
func (s *session) framesOf(thread int) (frames []dap.StackFrame, first int, err error) {
	response, err := ask[*dap.StackTraceResponse](s.client, "stackTrace", dap.StackTraceArguments{ThreadId: thread})
	if err != nil {
		return nil, 0, err
	}
	frames = response.Body.StackFrames
	return frames, max(slices.IndexFunc(frames, func(f dap.StackFrame) bool { return f.Source != nil }), 0), nil
}

func (s *session) enter(thread int) error {
	frames, first, err := s.framesOf(thread)
	if err != nil {
		return err
	}
	s.thread = thread
	s.frames, s.selected = frames, first
	return s.showFrame()
}

// show says why and where the program has stopped.
func (s *session) show() error {
	for _, b := range s.breakpoints {
		if !b.isOff && slices.Contains(s.stop.HitBreakpointIds, b.bound.Id) {
			s.say("Breakpoint %d is hit.", b.number)
		}
	}
	if s.stop.Description != "" {
		s.say("%s", strings.TrimSuffix(s.stop.Description+": "+s.stop.Text, ": "))
	}
	s.frames = nil
	if err := s.enter(s.stop.ThreadId); err != nil {
		return err
	}
	return s.display("")
}

func (s *session) showFrame() error {
	if len(s.frames) == 0 {
		s.say("> no managed code (thread %d)", s.thread)
		return nil
	}
	f, err := s.current()
	if err != nil {
		return err
	}
	s.say("> %s (thread %d)", describe(f), s.thread)
	if f.Source != nil {
		if err := s.showSource(f.Source.Path, f.Line); err != nil {
			s.say("%v", err)
		}
	}
	return nil
}

func (s *session) showSource(file string, line int) error {
	const around = 5
	text, err := sourcemap.Read(file)
	if err != nil {
		return err
	}
	f, _ := s.current() // Without one, no line is marked.
	lines := sourcemap.Lines(strings.TrimSuffix(text, "\n"))
	for n := max(line-around, 1); n <= min(line+around, len(lines)); n++ {
		isCurrent := f.Source != nil && shorten(f.Source.Path) == shorten(file) && f.Line == n
		s.say("%s", strings.TrimRight(fmt.Sprintf("%s%4d:  %s", marker(isCurrent), n, strings.ReplaceAll(lines[n-1], "\t", "    ")), " "))
	}
	return nil
}

func (s *session) list(place string) error {
	file, line, err := s.lineAt(place)
	if err == nil && file == "" {
		err = errors.New("write FILE:LINE or LINE")
	}
	if err != nil {
		return err
	}
	return s.showSource(file, line)
}

func (s *session) stack(arguments string) error {
	const usualDepth = 50
	depth, err := countIn(arguments, usualDepth)
	if err := cmp.Or(err, s.stopped()); err != nil {
		return err
	}
	for i, f := range s.frames[:min(depth, len(s.frames))] {
		s.say("%s%3d  %s", marker(i == s.selected), i, describe(f))
	}
	if depth < len(s.frames) {
		s.say("and %d more", len(s.frames)-depth)
	}
	return nil
}

func (s *session) frame(arguments string) error {
	index, err := countIn(arguments, s.selected)
	if err != nil {
		return err
	}
	return s.selectFrame(index)
}

func (s *session) move(arguments string, direction int) error {
	count, err := countIn(arguments, 1)
	if err != nil {
		return err
	}
	return s.selectFrame(s.selected + direction*count)
}

func (s *session) selectFrame(index int) error {
	if err := s.stopped(); err != nil {
		return err
	}
	if index < 0 || index >= len(s.frames) {
		return fmt.Errorf("there is no frame %d", index)
	}
	s.selected = index
	return s.showFrame()
}

func (s *session) threads(string) error {
	if err := s.stopped(); err != nil {
		return err
	}
	response, err := ask[*dap.ThreadsResponse](s.client, "threads", struct{}{})
	if err != nil {
		return err
	}
	for _, t := range response.Body.Threads {
		var place string
		// One of the class library's may have ended meanwhile.
		if frames, first, _ := s.framesOf(t.Id); len(frames) > 0 {
			place = " in " + describe(frames[first])
		}
		s.say("%s%3d  %s%s", marker(t.Id == s.thread), t.Id, t.Name, place)
	}
	return nil
}

func (s *session) selectThread(arguments string) error {
	thread, err := countIn(arguments, s.thread)
	if err := cmp.Or(err, s.stopped()); err != nil {
		return err
	}
	return s.enter(thread)
}

func (s *session) disassemble(string) error {
	const reach = 20
	f, err := s.current()
	if err != nil {
		return err
	}
	if f.InstructionPointerReference == "" {
		return errors.New("the frame is not running")
	}
	here := f.InstructionPointerReference
	arguments := dap.DisassembleArguments{MemoryReference: here, InstructionOffset: -reach, InstructionCount: 3 * reach}
	response, err := ask[*dap.DisassembleResponse](s.client, "disassemble", arguments)
	if err != nil {
		return err
	}
	line := 0
	for _, in := range response.Body.Instructions {
		if in.Location != nil && in.Line != line {
			line = in.Line
			s.say("  %s:%d", shorten(in.Location.Path), line)
		}
		if in.Instruction != "" {
			s.say("%s  %s  %s", marker(in.Address == here), in.Address, in.Instruction)
		}
	}
	return nil
}
