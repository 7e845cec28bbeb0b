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

type command struct {
	// names has the aliases after the first.
	names, arguments, help string
	run                    func(s *session, arguments string) error
}

func resuming(request string) func(*session, string) error {
	return func(s *session, arguments string) error {
		count, err := countIn(arguments, 1)
		for ; err == nil && count > 0; count-- {
			err = s.run(request)
			if s.target == nil || s.stop == nil || s.stop.Reason != "step" {
				break
			}
		}
		return err
	}
}

func commands() []command {
	return []command{
		{"continue c", "", "Run until a breakpoint or the end. Ctrl+C pauses", resuming("continue")},
		{"next n", "[COUNT]", "Step over to the next line", resuming("next")},
		{"step s", "[COUNT]", "Step into calls", resuming("stepIn")},
		{"stepout so", "", "Step out of the method", resuming("stepOut")},
		{"restart r", "", "Build and start the program again, with the same breakpoints", (*session).restart},
		{"break b", "[PLACE] [if CONDITION]", "Set a breakpoint at FILE:LINE, LINE or a method", (*session).addBreakpoint},
		{"trace t", "FILE:LINE [MESSAGE]", "Print a message there, with {expressions}, and go on", (*session).addTrace},
		{"condition cond", "[-hitcount] N TEST", "Give a breakpoint a condition, or a count such as >= 5", (*session).setCondition},
		{"breakpoints bp", "", "List the breakpoints", (*session).listBreakpoints},
		{"toggle", "N", "Switch a breakpoint off or on", (*session).toggle},
		{"clear", "N", "Delete a breakpoint", (*session).clear},
		{"clearall", "", "Delete all", (*session).clearAll},
		{"catch", "[all] [user-unhandled] [unhandled]", "Choose the exceptions to stop at, or none", (*session).catch},
		{"print p call", "EXPRESSION", "Evaluate C#, and show the result's members", (*session).print},
		{"set", "VARIABLE = VALUE", "Change a value", (*session).print},
		{"whatis", "EXPRESSION", "Show a type", (*session).whatIs},
		{"locals args", "", "Show the arguments and the locals", (*session).locals},
		{"display", "[-a EXPRESSION | -d N]", "Show an expression at each stop, or no longer", (*session).display},
		{"stack bt", "[DEPTH]", "Show the stack", (*session).stack},
		{"frame", "N", "Select a frame", (*session).frame},
		{"up", "[COUNT]", "Select the caller", func(s *session, arguments string) error { return s.move(arguments, 1) }},
		{"down", "[COUNT]", "Select the callee", func(s *session, arguments string) error { return s.move(arguments, -1) }},
		{"threads", "", "List the threads", (*session).threads},
		{"thread tr", "N", "Select a thread", (*session).selectThread},
		{"list ls l", "[[FILE:]LINE]", "Show source", (*session).list},
		{"disassemble disass", "", "Show the frame's machine code and IL", (*session).disassemble},
		{"help h", "", "Show this list", (*session).help},
		{"exit quit q", "", "End the program, or detach from it, and leave", (*session).exit},
	}
}

func (s *session) execute(line string) error {
	name, arguments, _ := strings.Cut(line, " ")
	if name == "" {
		return nil
	}
	for _, c := range commands() {
		if slices.Contains(strings.Fields(c.names), name) {
			return c.run(s, strings.TrimSpace(arguments))
		}
	}
	return fmt.Errorf("there is no command %s; type 'help'", name)
}

// countIn reads a number that may be left out.
func countIn(arguments string, usual int) (int, error) {
	if arguments == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(arguments)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%s is no number", arguments)
	}
	return n, nil
}

func (s *session) help(string) error {
	for _, c := range commands() {
		s.say("  %-42s %s", strings.ReplaceAll(c.names, " ", ", ")+" "+c.arguments, c.help)
	}
	s.say("An empty line repeats the last command.")
	return nil
}

func (s *session) exit(string) error {
	s.isLeaving = true
	return nil
}

func (s *session) restart(string) error {
	if s.IsAttached {
		return errors.New("a process that was attached to cannot be restarted")
	}
	s.close()
	if err := s.open(); err != nil {
		s.close()
		return err
	}
	s.say("The program is ready to start again.")
	return nil
}

func (s *session) catch(arguments string) error {
	before := s.filters
	if arguments != "" {
		s.filters = slices.DeleteFunc(strings.Fields(arguments), func(word string) bool { return word == "none" })
	}
	if err := s.sendFilters(); err != nil {
		s.filters = before
		return err
	}
	s.say("Stopping at exceptions: %s", cmp.Or(strings.Join(s.filters, ", "), "none"))
	return nil
}

func (s *session) sendFilters() error {
	if s.target == nil {
		return nil
	}
	return tell(s.client, "setExceptionBreakpoints", dap.SetExceptionBreakpointsArguments{Filters: s.filters})
}
