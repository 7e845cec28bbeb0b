package debug

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/debug/eval"
)

// breakpoints are those of a session.
type breakpoints struct {
	// byGroup is by the file that the client has named, or "" for those on methods.
	byGroup map[string][]*breakpoint
	at      map[place][]*breakpoint
	lastID  int
}

// A place is a statement.
type place struct {
	routine *routine
	offset  int
}

// A request is what a client says of a breakpoint. It has a file and a line, or a method.
type request struct {
	file                                string
	line, column                        int
	method                              string
	condition, hitCondition, logMessage string
}

type breakpoint struct {
	request request
	// condition is nil if there is none.
	condition *eval.Expression
	isDue     func(hits int) bool
	hits      int
	binding   binding
	// isInvalid says that the binding's problem lies in the request.
	isInvalid bool
}

// A binding says where a breakpoint is, or why it is nowhere.
type binding struct {
	id        int
	module    *module
	statement metadata.SequencePoint
	problem   string
}

// setBreakpoints replaces those of a group. One that stays as it was keeps its count of hits.
func (d *Debugger) setBreakpoints(group string, requests []request) (all []binding) {
	d.loadSymbols()
	d.mu.Lock()
	defer d.mu.Unlock()
	s := &d.breakpoints
	old := s.byGroup[group]
	var fresh []*breakpoint
	for _, r := range requests {
		if i := slices.IndexFunc(old, func(b *breakpoint) bool { return b.request == r }); i >= 0 {
			fresh = append(fresh, old[i])
			old = slices.Delete(old, i, i+1)
		} else {
			s.lastID++
			fresh = append(fresh, newBreakpoint(s.lastID, r))
		}
	}
	if s.byGroup == nil {
		s.byGroup = map[string][]*breakpoint{}
	}
	s.byGroup[group] = fresh
	d.bindAll()
	for _, b := range fresh {
		all = append(all, b.binding)
	}
	return all
}

// loadSymbols reads those of the assemblies that have run no code yet. One that can be unloaded waits until it does.
func (d *Debugger) loadSymbols() {
	_ = d.rt.Inspect(func(*vm.Standstill) error { // It fails if the runtime has ended, and then no breakpoint matters.
		for _, a := range d.rt.Types.Assemblies() {
			if !a.IsFramework() && !a.Context().IsCollectible() {
				d.symbols.load(a)
			}
		}
		return nil
	})
	d.rebind()
}

func newBreakpoint(id int, r request) *breakpoint {
	b := &breakpoint{request: r, binding: binding{id: id}}
	var err error
	b.isDue, err = parseHitCondition(r.hitCondition)
	if err == nil && strings.TrimSpace(r.condition) != "" {
		b.condition = new(eval.Expression)
		*b.condition, err = eval.Parse(r.condition)
	}
	if err != nil {
		b.isInvalid = true
		b.binding.problem = "The condition is invalid: " + err.Error() + "."
	}
	return b
}

// parseHitCondition reads a number, which may follow ==, >=, >, <=, < or %.
func parseHitCondition(text string) (func(hits int) bool, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return func(int) bool { return true }, nil
	}
	digits := strings.TrimLeft(text, "=<>% ")
	n, err := strconv.Atoi(digits)
	test := map[string]func(int) bool{
		"":   func(hits int) bool { return hits == n },
		"==": func(hits int) bool { return hits == n },
		">=": func(hits int) bool { return hits >= n },
		">":  func(hits int) bool { return hits > n },
		"<=": func(hits int) bool { return hits <= n },
		"<":  func(hits int) bool { return hits < n },
		"%":  func(hits int) bool { return hits%n == 0 },
	}[strings.TrimSpace(strings.TrimSuffix(text, digits))]
	if err != nil || n < 1 || test == nil {
		return nil, fmt.Errorf("%q is no count of hits, such as 5, >= 5 or %% 5", text)
	}
	return test, nil
}

// rebind tells the client of the breakpoints that new symbols have given a place.
func (d *Debugger) rebind() {
	d.mu.Lock()
	changed := d.bindAll()
	to := d.client
	d.mu.Unlock()
	for _, b := range changed {
		to.bound(b)
	}
}

// bindAll needs the lock.
func (d *Debugger) bindAll() (changed []binding) {
	s := &d.breakpoints
	s.at = map[place][]*breakpoint{}
	if len(s.byGroup) == 0 {
		return nil
	}
	routines := d.symbols.routines()
	for _, b := range slices.Concat(slices.Collect(maps.Values(s.byGroup))...) {
		if b.isInvalid {
			continue
		}
		before := b.binding
		places, problem := b.request.find(routines)
		if len(places) == 0 {
			// It will be bound again when that library is loaded, to the same statement.
			if expected, _ := b.request.find(d.symbols.expectedRoutines()); len(expected) > 0 {
				places, problem = expected, ""
			}
		}
		b.binding = binding{id: before.id, problem: problem}
		for _, p := range slices.Backward(places) {
			s.at[p] = append(s.at[p], b)
			b.binding.module = p.routine.module
			b.binding.statement = p.routine.statementAt(p.offset)
		}
		if b.binding.statement != before.statement || b.binding.problem != before.problem {
			changed = append(changed, b.binding)
		}
	}
	d.rearm()
	return changed
}

// hitBreakpoints counts, tests and logs those at a stop, and returns the ids of the ones that stop the program.
func (d *Debugger) hitBreakpoints(a arrival) (ids []int) {
	d.mu.Lock()
	here := d.breakpoints.at[place{a.routine, a.stop.offset}]
	d.mu.Unlock()
	defer d.lambdas.Forget(a.thread)
	for _, b := range here {
		holds, err := d.conditionHolds(a.thread, b)
		id, isDue := d.count(b, holds)
		switch {
		case err != nil:
			d.print(a.thread, fmt.Sprintf("The condition %s has failed: %v\n", b.request.condition, err))
			ids = append(ids, id)
		case isDue && b.request.logMessage != "":
			d.log(a.thread, b.request.logMessage)
		case isDue:
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (d *Debugger) count(b *breakpoint, isHit bool) (id int, isDue bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if isHit {
		b.hits++
	}
	return b.binding.id, isHit && b.isDue(b.hits)
}

func (d *Debugger) conditionHolds(t *vm.Thread, b *breakpoint) (holds bool, err error) {
	if b.condition == nil {
		return true, nil
	}
	e := d.evaluator(t)
	err = e.Try(func() { holds = e.IsTrue(e.Evaluate(*b.condition, d.scopeOf(e, d.innermost(t)))) })
	return holds, err
}

func (d *Debugger) log(t *vm.Thread, message string) {
	e := d.evaluator(t)
	var text string
	if err := e.Try(func() { text = e.Expand(eval.ParseTemplate(message).Unquoted(), d.scopeOf(e, d.innermost(t))) }); err != nil {
		text = err.Error()
	}
	d.print(t, text+"\n")
}
