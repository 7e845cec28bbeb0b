package debug

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/tools/debug/eval"
)

// seen has the frames and the variables that a client has numbers for. No number is used twice, so a stale one finds nothing.
type seen struct {
	// firstID is how many were given out during earlier halts.
	firstID int
	nodes   []*node
	// stacks has the numbers of each thread's frames.
	stacks map[int][]int
}

// A node is a frame, which stands for its variables too, or a value in one.
type node struct {
	frame frame
	// item is nil for the frame itself.
	item *eval.Item
	// children are as they were last listed.
	children []eval.Item
}

func (s *seen) nextID() int { return s.firstID + len(s.nodes) }

func (s *seen) add(n *node) int {
	s.nodes = append(s.nodes, n)
	return s.nextID()
}

func (s *seen) node(id int) (*node, error) {
	if id <= s.firstID || id > s.nextID() {
		return nil, fmt.Errorf("no frame or variable has the number %d now", id)
	}
	return s.nodes[id-s.firstID-1], nil
}

const mainThreadID = 1

func (s *session) threads() dap.ResponseMessage {
	all := []dap.Thread{}
	for _, each := range s.d.snapshots() {
		all = append(all, dap.Thread{Id: int(each.thread.ID), Name: each.name})
	}
	// A client needs one to ask for a pause, also before the program has started, or while an embedded runtime is idle.
	if len(all) == 0 {
		all = append(all, dap.Thread{Id: mainThreadID, Name: "Main thread"})
	}
	return &dap.ThreadsResponse{Body: dap.ThreadsResponseBody{Threads: all}}
}

func (s *session) snapshot(threadID int) (snapshot, error) {
	for _, each := range s.d.snapshots() {
		if int(each.thread.ID) == threadID {
			return each, nil
		}
	}
	if threadID == mainThreadID {
		return snapshot{}, nil
	}
	return snapshot{}, fmt.Errorf("no thread has the number %d", threadID)
}

func (s *session) stackTrace(args dap.StackTraceArguments) (dap.ResponseMessage, error) {
	ids, isKnown := s.seen.stacks[args.ThreadId]
	if !isKnown {
		thread, err := s.snapshot(args.ThreadId)
		if err != nil {
			return nil, err
		}
		for _, f := range s.d.stackOf(thread) {
			ids = append(ids, s.seen.add(&node{frame: f}))
		}
		if s.seen.stacks == nil {
			s.seen.stacks = map[int][]int{}
		}
		s.seen.stacks[args.ThreadId] = ids
	}
	body := dap.StackTraceResponseBody{StackFrames: []dap.StackFrame{}, TotalFrames: len(ids)}
	for _, id := range page(ids, args.StartFrame, args.Levels) {
		n, _ := s.seen.node(id) // It was added during this halt.
		body.StackFrames = append(body.StackFrames, s.stackFrame(id, n.frame))
	}
	return &dap.StackTraceResponse{Body: body}, nil
}

// page takes a count of zero for all the rest.
func page[T any](all []T, start, count int) []T {
	all = all[min(max(start, 0), len(all)):]
	if count > 0 {
		return all[:min(count, len(all))]
	}
	return all
}

func (s *session) stackFrame(id int, f frame) dap.StackFrame {
	if f.Method == nil {
		return dap.StackFrame{Id: id, Name: "[awaited by]", PresentationHint: "label"}
	}
	row := dap.StackFrame{Id: id, Name: methodName(f.Method), PresentationHint: "subtle"}
	if f.Code != nil {
		row.InstructionPointerReference = addressText(f.Code.At(code.Offset(f.CodeOffset)))
	}
	if f.routine != nil {
		statement := f.routine.statementAt(f.Offset)
		row.PresentationHint = "normal"
		row.Source = s.source(document{f.routine.module, statement.File})
		row.Line = s.line(statement.Line)
		row.EndLine = s.line(statement.EndLine)
		row.Column = s.column(statement.Column)
		row.EndColumn = s.column(statement.EndColumn)
	}
	return row
}

func (s *session) exceptionInfo(c cause, threadID int) (dap.ResponseMessage, error) {
	f := c.fault
	if f == nil || int(c.thread.ID) != threadID {
		return nil, errors.New("the thread has not stopped at an exception")
	}
	details := &dap.ExceptionDetails{Message: f.message, FullTypeName: f.name, StackTrace: f.details}
	if f.exception != 0 {
		details.EvaluateName = exceptionName
		// The rest is of use without it.
		details.StackTrace, _ = onThread(s.d, c.thread, func(e *eval.Evaluator) string {
			return e.Object(e.Member(e.Reference(f.exception), "StackTrace")).Text()
		})
	}
	body := dap.ExceptionInfoResponseBody{ExceptionId: f.name, Description: f.message, BreakMode: f.mode, Details: details}
	return &dap.ExceptionInfoResponse{Body: body}, nil
}

// disassemble pads its answer where a method's code ends, as the protocol asks.
func (s *session) disassemble(args dap.DisassembleArguments) (dap.ResponseMessage, error) {
	const most = 100_000
	reference, err := strconv.ParseUint(args.MemoryReference, 0, 64)
	at := mem.Addr(reference).Add(mem.Offset(args.Offset))
	index := slices.IndexFunc(s.seen.nodes, func(n *node) bool {
		c := n.frame.Code
		return c != nil && c.Start() <= at && at <= c.Start().After(mem.Len(c.Instructions()))
	})
	if err != nil || index < 0 || args.InstructionCount > most {
		return nil, fmt.Errorf("%s is not in the code of a frame", args.MemoryReference)
	}
	f := s.seen.nodes[index].frame
	all := disassemble(f)
	// The addresses of one method have the same number of digits.
	first := sort.Search(len(all), func(i int) bool { return all[i].Address >= addressText(at) }) + args.InstructionOffset
	rows := []dap.DisassembledInstruction{}
	for i := first; i < first+args.InstructionCount; i++ {
		switch {
		case i < 0:
			rows = append(rows, dap.DisassembledInstruction{Address: addressText(f.Code.Start().Add(mem.Offset(i)))})
		case i >= len(all):
			beyond := code.Offset(len(f.Code.Instructions()) + i - len(all))
			rows = append(rows, dap.DisassembledInstruction{Address: addressText(f.Code.At(beyond))})
		default:
			row := all[i]
			row.Line = max(s.line(row.Line), 0)
			rows = append(rows, row)
		}
	}
	return &dap.DisassembleResponse{Body: dap.DisassembleResponseBody{Instructions: rows}}, nil
}
