package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"
)

// A breakpoint is at a line of a file, or else at a method.
type breakpoint struct {
	number       int
	file, method string
	wanted       dap.SourceBreakpoint
	isOff        bool
	// bound is what the debugger last said of it.
	bound dap.Breakpoint
}

func (b *breakpoint) String() string {
	text := fmt.Sprintf("Breakpoint %d ", b.number)
	place := b.method
	if b.file != "" {
		place = fmt.Sprintf("%s:%d", shorten(b.file), b.wanted.Line)
	}
	switch {
	case b.isOff:
		text += "at " + place + " is off"
	case b.bound.Verified:
		text += fmt.Sprintf("at %s:%d", shorten(b.bound.Source.Path), b.bound.Line)
	default:
		text += "at " + place + " is pending. " + b.bound.Message
	}
	for _, part := range [][2]string{{"if", b.wanted.Condition}, {"hits", b.wanted.HitCondition}, {"prints", b.wanted.LogMessage}} {
		if part[1] != "" {
			text += ", " + part[0] + " " + part[1]
		}
	}
	return text
}

// sendBreakpoints sends those of a file, or for "" those of methods.
func (s *session) sendBreakpoints(file string) error {
	if s.target == nil {
		return nil
	}
	sent := slices.DeleteFunc(slices.Clone(s.breakpoints), func(b *breakpoint) bool { return b.file != file || b.isOff })
	answers, err := s.replaceBreakpoints(file, sent)
	for i, answer := range answers {
		sent[i].bound = answer
	}
	return err
}

func (s *session) replaceBreakpoints(file string, all []*breakpoint) ([]dap.Breakpoint, error) {
	lines := dap.SetBreakpointsArguments{Source: dap.Source{Path: file}}
	var methods dap.SetFunctionBreakpointsArguments
	for _, b := range all {
		lines.Breakpoints = append(lines.Breakpoints, b.wanted)
		method := dap.FunctionBreakpoint{Name: b.method, Condition: b.wanted.Condition, HitCondition: b.wanted.HitCondition}
		methods.Breakpoints = append(methods.Breakpoints, method)
	}
	if file == "" {
		response, err := ask[*dap.SetFunctionBreakpointsResponse](s.client, "setFunctionBreakpoints", methods)
		if err != nil {
			return nil, err
		}
		return response.Body.Breakpoints, nil
	}
	response, err := ask[*dap.SetBreakpointsResponse](s.client, "setBreakpoints", lines)
	if err != nil {
		return nil, err
	}
	return response.Body.Breakpoints, nil
}

func (s *session) sendAllBreakpoints() (err error) {
	for _, b := range s.breakpoints {
		err = cmp.Or(err, s.sendBreakpoints(b.file))
	}
	return err
}

func (s *session) noteBound(bound dap.Breakpoint) {
	for _, b := range s.breakpoints {
		if b.bound.Id == bound.Id {
			b.bound = bound
		}
	}
}

// lineAt reads FILE:LINE, LINE, or "" for the selected frame's. Anything else gives no file.
func (s *session) lineAt(place string) (file string, line int, err error) {
	colon := strings.LastIndexByte(place, ':')
	line, err = strconv.Atoi(place[colon+1:])
	switch {
	case err != nil && place != "":
		return "", 0, nil
	case colon > 0:
		return place[:colon], line, nil
	}
	f, err := s.current()
	if err != nil || f.Source == nil {
		return "", 0, errors.New("there is no current file; write FILE:LINE")
	}
	return f.Source.Path, cmp.Or(line, f.Line), nil
}

func (s *session) add(place string, wanted dap.SourceBreakpoint) (err error) {
	b := &breakpoint{wanted: wanted}
	b.file, b.wanted.Line, err = s.lineAt(place)
	switch {
	case err != nil:
		return err
	case b.file == "" && wanted.LogMessage != "":
		return errors.New("a trace needs a line")
	case b.file == "":
		b.method = place
	}
	s.lastNumber++
	b.number = s.lastNumber
	s.breakpoints = append(s.breakpoints, b)
	return s.update(b)
}

func (s *session) update(b *breakpoint) error {
	err := s.sendBreakpoints(b.file)
	if err == nil {
		s.say("%v", b)
	}
	return err
}

func (s *session) addBreakpoint(arguments string) error {
	place, condition, _ := strings.Cut(" "+arguments, " if ")
	return s.add(strings.TrimSpace(place), dap.SourceBreakpoint{Condition: strings.TrimSpace(condition)})
}

func (s *session) addTrace(arguments string) error {
	place, message, _ := strings.Cut(arguments, " ")
	return s.add(place, dap.SourceBreakpoint{LogMessage: cmp.Or(message, "> "+place)})
}

func (s *session) breakpoint(number string) (*breakpoint, error) {
	i := slices.IndexFunc(s.breakpoints, func(b *breakpoint) bool { return strconv.Itoa(b.number) == number })
	if i < 0 {
		return nil, fmt.Errorf("there is no breakpoint %q", number)
	}
	return s.breakpoints[i], nil
}

func (s *session) setCondition(arguments string) error {
	arguments, isCount := strings.CutPrefix(arguments, "-hitcount ")
	number, test, _ := strings.Cut(arguments, " ")
	b, err := s.breakpoint(number)
	if err != nil {
		return err
	}
	if isCount {
		b.wanted.HitCondition = test
	} else {
		b.wanted.Condition = test
	}
	return s.update(b)
}

func (s *session) toggle(number string) error {
	b, err := s.breakpoint(number)
	if err != nil {
		return err
	}
	b.isOff = !b.isOff
	return s.update(b)
}

func (s *session) clear(number string) error {
	b, err := s.breakpoint(number)
	if err != nil {
		return err
	}
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(other *breakpoint) bool { return other == b })
	s.say("Breakpoint %d is cleared.", b.number)
	return s.sendBreakpoints(b.file)
}

func (s *session) clearAll(string) (err error) {
	for _, b := range slices.Clone(s.breakpoints) {
		err = cmp.Or(err, s.clear(strconv.Itoa(b.number)))
	}
	return err
}

func (s *session) listBreakpoints(string) error {
	for _, b := range s.breakpoints {
		s.say("%v", b)
	}
	return nil
}
