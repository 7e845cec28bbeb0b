package debug

import (
	"fmt"
	"slices"

	"github.com/google/go-dap"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
)

// exceptionName is the variable that holds the exception which a thread has stopped at.
const exceptionName = "$exception"

// inScope runs a job with the names of a frame.
func inScope[T any](d *Debugger, f frame, job func(*eval.Evaluator, *eval.Scope) T) (T, error) {
	var exception vm.Object
	if h := d.currentHalt(); h != nil && h.cause.fault != nil && h.cause.thread == f.thread {
		exception = h.cause.fault.exception
	}
	return onThread(d, f.thread, func(e *eval.Evaluator) T {
		scope := d.scopeOf(e, f)
		if exception != 0 {
			scope.Variables = slices.Insert(scope.Variables, 0, eval.Named{Name: exceptionName, Value: e.Reference(exception)})
		}
		return job(e, scope)
	})
}

func (s *session) scopes(frameID int) (dap.ResponseMessage, error) {
	n, err := s.seen.node(frameID)
	if err != nil {
		return nil, err
	}
	locals := dap.Scope{Name: "Locals", PresentationHint: "locals", VariablesReference: frameID}
	if f := n.frame; f.routine != nil && f.Compilation == nil && f.machine.IsNull() {
		locals.Name = "Locals (not known: the call began before the debugger came, or its thread is in native code)"
	}
	return &dap.ScopesResponse{Body: dap.ScopesResponseBody{Scopes: []dap.Scope{locals}}}, nil
}

func (s *session) children(n *node) ([]eval.Item, error) {
	if n.item != nil {
		return onThread(s.d, n.frame.thread, func(e *eval.Evaluator) []eval.Item { return e.Children(*n.item) })
	}
	return inScope(s.d, n.frame, func(e *eval.Evaluator, scope *eval.Scope) (all []eval.Item) {
		for _, v := range scope.Variables {
			all = append(all, e.Describe(v.Name, v.Name, func() eval.Value { return v.Value }))
		}
		return all
	})
}

// referenceTo returns zero for an item that has no children.
func (s *session) referenceTo(f frame, item eval.Item) int {
	if !item.HasChildren {
		return 0
	}
	return s.seen.add(&node{frame: f, item: &item})
}

func (s *session) variables(args dap.VariablesArguments) (dap.ResponseMessage, error) {
	n, err := s.seen.node(args.VariablesReference)
	if err != nil {
		return nil, err
	}
	n.children, err = s.children(n)
	all := []dap.Variable{}
	for _, item := range page(n.children, args.Start, args.Count) {
		v := dap.Variable{Name: item.Name, Value: item.Text, Type: item.TypeName, EvaluateName: item.Path}
		v.VariablesReference = s.referenceTo(n.frame, item)
		if !item.Variable().IsAssignable() {
			v.PresentationHint = &dap.VariablePresentationHint{Attributes: []string{"readOnly"}}
		}
		all = append(all, v)
	}
	return &dap.VariablesResponse{Body: dap.VariablesResponseBody{Variables: all}}, err
}

// compute describes the value of an expression, or what a function makes of that. Its path may be "".
func (s *session) compute(f frame, text, path string, use func(*eval.Evaluator, eval.Value) eval.Value) (eval.Item, error) {
	expression, err := eval.Parse(text)
	if err != nil {
		return eval.Item{}, err
	}
	return inScope(s.d, f, func(e *eval.Evaluator, scope *eval.Scope) eval.Item {
		v := use(e, e.Evaluate(expression, scope))
		return e.Describe(text, path, func() eval.Value { return v })
	})
}

func unchanged(_ *eval.Evaluator, v eval.Value) eval.Value { return v }

// frame takes zero for none, in which only types have names.
func (s *session) frame(id int) (frame, error) {
	if id == 0 {
		return frame{}, nil
	}
	n, err := s.seen.node(id)
	if err != nil {
		return frame{}, err
	}
	return n.frame, nil
}

func (s *session) evaluate(args dap.EvaluateArguments) (dap.ResponseMessage, error) {
	f, err := s.frame(args.FrameId)
	if err != nil {
		return nil, err
	}
	item, err := s.compute(f, args.Expression, "("+args.Expression+")", unchanged)
	body := dap.EvaluateResponseBody{Result: item.Text, Type: item.TypeName, VariablesReference: s.referenceTo(f, item)}
	return &dap.EvaluateResponse{Body: body}, err
}

func (s *session) setExpression(args dap.SetExpressionArguments) (dap.ResponseMessage, error) {
	f, err := s.frame(args.FrameId)
	if err != nil {
		return nil, err
	}
	item, err := s.compute(f, args.Expression+" = "+args.Value, args.Expression, unchanged)
	body := dap.SetExpressionResponseBody{Value: item.Text, Type: item.TypeName, VariablesReference: s.referenceTo(f, item)}
	return &dap.SetExpressionResponse{Body: body}, err
}

func (s *session) setVariable(args dap.SetVariableArguments) (dap.ResponseMessage, error) {
	n, err := s.seen.node(args.VariablesReference)
	if err == nil && n.children == nil {
		n.children, err = s.children(n)
	}
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(n.children, func(item eval.Item) bool { return item.Name == args.Name })
	if index < 0 {
		return nil, fmt.Errorf("there is no variable %s", args.Name)
	}
	target := n.children[index]
	assign := func(e *eval.Evaluator, v eval.Value) eval.Value { return e.Assign(target.Variable(), v) }
	item, err := s.compute(n.frame, args.Value, target.Path, assign)
	body := dap.SetVariableResponseBody{Value: item.Text, Type: item.TypeName, VariablesReference: s.referenceTo(n.frame, item)}
	return &dap.SetVariableResponse{Body: body}, err
}
