package debug

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/tools/debug/eval"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// scopeOf returns what names mean in a frame. One that is not of the debug tier has no variables.
func (d *Debugger) scopeOf(e *eval.Evaluator, f frame) *eval.Scope {
	scope := &eval.Scope{Thread: f.thread}
	if f.Method == nil || f.Method.IsDynamic() {
		return scope
	}
	scope.Method = f.Method
	scope.Class = eval.SourceClass(f.Method.Owner())
	if f.routine == nil {
		return scope
	}
	scope.Imports = f.routine.module.imports
	c := collector{e: e, frame: f}
	switch {
	case !f.machine.IsNull():
		c.add("this", f.machine)
	case f.Compilation != nil:
		c.addFrame()
	}
	c.addConstants()
	scope.Variables, scope.Closures = c.found, c.holders
	return scope
}

// A collector finds the variables that a frame's source has, wherever the compiler has put them.
type collector struct {
	e       *eval.Evaluator
	frame   frame
	found   []eval.Named
	holders []eval.Value
	depth   int
}

func (c *collector) addFrame() {
	m := c.frame.Method
	places := c.frame.Variables()
	params := lookup.Params(m)
	if !m.IsStatic() {
		params = slices.Insert(params, 0, lookup.Param{Name: "this"})
	}
	for i, class := range m.AllParams() {
		c.add(params[i].Name, eval.Variable(class, places[i]).DeclaredBy(m.Assembly().Module(), params[i].Token))
	}
	declared := m.Body().Variables
	locals, _ := c.frame.routine.module.pdb.LocalVariables(m.Token()) // A damaged PDB leaves the arguments.
	for _, local := range locals {
		if local.IsSeenAt(c.frame.Offset) && local.Slot < len(declared) {
			c.add(local.Name, localOf(c.frame.DebugFrame, local.Slot).WithTupleNames(local.TupleNames))
		}
	}
}

func (c *collector) addConstants() {
	m := c.frame.Method
	constants, _ := c.frame.routine.module.pdb.LocalConstants(m.Token()) // A damaged PDB leaves the variables.
	for _, each := range constants {
		if each.IsSeenAt(c.frame.Offset) {
			_ = c.e.Try(func() { c.add(each.Name, c.e.LocalConstant(m, each)) }) // Its type may be in an assembly that is missing.
		}
	}
}

// add opens a closure or a state machine. A variable that has been captured replaces the parameter that it was copied from.
func (c *collector) add(name string, v eval.Value) {
	const deepest = 64
	switch {
	case v.Type != nil && holdsVariables(v.Type):
		if !v.IsNull() && c.depth < deepest {
			c.holders = append(c.holders, c.e.Actual(v))
			c.depth++
			c.addFields(c.e.Actual(v))
			c.depth--
		}
	case !strings.ContainsAny(name, "<$"):
		c.found = slices.DeleteFunc(c.found, func(other eval.Named) bool { return other.Name == name })
		c.found = append(c.found, eval.Named{Name: name, Value: v})
	}
}

// holdsVariables is false for the other types that the compiler makes, such as anonymous ones.
func holdsVariables(class *types.Type) bool {
	if !class.IsNamed() || !strings.HasPrefix(class.Name(), "<") {
		return false
	}
	return strings.HasPrefix(class.Name(), "<>c") || class.FieldNamed(stateField) != nil
}

func (c *collector) addFields(holder eval.Value) {
	for _, f := range holder.Type.Fields() {
		if f.IsStatic() {
			continue
		}
		if name, ok := c.variableName(f.Name()); ok {
			c.add(strings.Clone(name), c.e.InstanceField(holder, f))
		}
	}
}

// variableName reports whether a field is a variable or a closure that is in scope. A hoisted local is <name>5__N, and its closure <>8__N.
func (c *collector) variableName(field string) (name string, ok bool) {
	if field == thisField {
		return "this", true
	}
	rest, isMadeUp := strings.CutPrefix(field, "<")
	if !isMadeUp {
		return field, true
	}
	name, suffix, _ := strings.Cut(rest, ">")
	kind, digits, _ := strings.Cut(suffix, "__")
	number, err := strconv.Atoi(digits)
	if kind != "5" && kind != "8" || err != nil {
		return "", false
	}
	scopes, _ := c.frame.routine.module.pdb.HoistedScopes(c.frame.Method.Token()) // Without them, all are shown.
	if number < 1 || number > len(scopes) {
		return name, true
	}
	return name, scopes[number-1].Start <= c.frame.Offset && c.frame.Offset < scopes[number-1].End
}
