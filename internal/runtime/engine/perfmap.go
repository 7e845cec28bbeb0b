package engine

import (
	"fmt"
	"io"
	"strings"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

// A perfMap names machine code for Linux's perf. Each line has an address, a size and a name.
type perfMap struct{ out io.Writer }

// WritePerfMap has a line written for all code that is linked. The writer must be safe for concurrent use. It comes before Drive.
func (e *Engine) WritePerfMap(out io.Writer) error {
	if e.config.Interprets() {
		return ErrInterpreted
	}
	e.perfMap = &perfMap{out}
	return e.space.MakeAnonymous()
}

// add leaves out the parameters, since spelling them may load assemblies.
func (p *perfMap) add(j job, linked *link.Code, object *code.Object) {
	m := calltarget.MethodOf(j.target)
	name := m.Name()
	if m.Owner() != nil {
		name = lookup.Spell(m.Owner()) + "::" + name
	}
	_, isThunk := j.target.(calltarget.Thunk)
	tier := "quick"
	switch {
	case isThunk:
		tier = "thunk"
	case j.loop() >= 0:
		tier = "loop"
	case j.Optimize:
		tier = "optimized"
	}
	name = strings.ReplaceAll(name, "\n", " ")
	_, _ = fmt.Fprintf(p.out, "%x %x %s [%s]\n", uintptr(linked.Start()), object.CodeSize, name, tier) // The code only lacks its name.
}
