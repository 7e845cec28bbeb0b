package debug

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/google/go-dap"
)

func sourceOf(path string) *dap.Source {
	return &dap.Source{Name: filepath.Base(path), Path: filepath.Clean(path)}
}

// source returns a file by the path that the client has set breakpoints with. It may be a link, or the original may be elsewhere.
func (s *session) source(compiled document) *dap.Source {
	s.d.mu.Lock()
	named := slices.Sorted(maps.Keys(s.d.breakpoints.byGroup))
	s.d.mu.Unlock()
	if i := slices.IndexFunc(named, func(path string) bool { return filepath.IsAbs(path) && compiled.isAt(path) }); i >= 0 {
		return sourceOf(named[i])
	}
	return sourceOf(compiled.path)
}

// line and column turn a PDB's numbers into the client's.
func (s *session) line(n int) int   { return n - 1 + s.firstLine }
func (s *session) column(n int) int { return n - 1 + s.firstColumn }

func (s *session) describe(b binding) dap.Breakpoint {
	described := dap.Breakpoint{Id: b.id, Verified: b.problem == "", Message: b.problem}
	if described.Verified {
		described.Source = s.source(document{b.module, b.statement.File})
		described.Line = s.line(b.statement.Line)
	}
	return described
}

func (s *session) replace(group string, requests []request) []dap.Breakpoint {
	all := []dap.Breakpoint{}
	for _, b := range s.d.setBreakpoints(group, requests) {
		all = append(all, s.describe(b))
	}
	return all
}

func (s *session) setBreakpoints(args dap.SetBreakpointsArguments) (dap.ResponseMessage, error) {
	file := args.Source.Path
	if file == "" {
		return nil, errors.New("a breakpoint needs the path of a file")
	}
	// Old clients give only lines.
	if args.Breakpoints == nil {
		for _, line := range args.Lines {
			args.Breakpoints = append(args.Breakpoints, dap.SourceBreakpoint{Line: line})
		}
	}
	var requests []request
	for _, b := range args.Breakpoints {
		r := request{file: file, condition: b.Condition, hitCondition: b.HitCondition, logMessage: b.LogMessage}
		r.line = b.Line + 1 - s.firstLine
		if b.Column != 0 {
			r.column = b.Column + 1 - s.firstColumn
		}
		requests = append(requests, r)
	}
	return &dap.SetBreakpointsResponse{Body: dap.SetBreakpointsResponseBody{Breakpoints: s.replace(file, requests)}}, nil
}

func (s *session) setFunctionBreakpoints(args dap.SetFunctionBreakpointsArguments) dap.ResponseMessage {
	var requests []request
	for _, b := range args.Breakpoints {
		requests = append(requests, request{method: b.Name, condition: b.Condition, hitCondition: b.HitCondition})
	}
	return &dap.SetFunctionBreakpointsResponse{Body: dap.SetFunctionBreakpointsResponseBody{Breakpoints: s.replace("", requests)}}
}

func (s *session) setExceptionBreakpoints(names []string) error {
	var filter exceptionFilter
	switches := map[string]*bool{"all": &filter.thrown, "user-unhandled": &filter.leaving, "unhandled": &filter.unhandled}
	for _, name := range names {
		if switches[name] == nil {
			return fmt.Errorf("there is no filter %q; there are all, user-unhandled and unhandled", name)
		}
		*switches[name] = true
	}
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.d.options.exceptions = filter
	return nil
}
