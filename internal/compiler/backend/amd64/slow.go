package amd64

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/code"
)

// slowPaths holds the code that seldom runs, until it can be emitted after all blocks.
type slowPaths struct {
	a     *asm.Assembler
	sites *siteTable
	all   []slowPath
}

// A slowPath is code that seldom runs, and lies after all blocks.
type slowPath struct {
	entry, back asm.Label
	site        code.Mark
	emit        func() // nil if it raises the fault
	fault       abi.Fault
}

// when runs the code that emit writes if the condition holds, and then goes on from here.
func (sp *slowPaths) when(cc asm.Condition, emit func()) { sp.a.Bind(sp.detour(cc, emit)) }

// detour is when for code that comes back later, at the label that it returns.
func (sp *slowPaths) detour(cc asm.Condition, emit func()) (back asm.Label) {
	path := slowPath{entry: sp.a.NewLabel(), back: sp.a.NewLabel(), site: sp.sites.current, emit: emit}
	sp.all = append(sp.all, path)
	sp.a.Jump(cc, path.entry)
	return path.back
}

func (sp *slowPaths) raiseIf(cc asm.Condition, fault abi.Fault) {
	path := slowPath{entry: sp.a.NewLabel(), site: sp.sites.current, fault: fault}
	sp.all = append(sp.all, path)
	sp.a.Jump(cc, path.entry)
}

func (sp *slowPaths) emit(path slowPath) {
	sp.a.Bind(path.entry)
	sp.sites.current = path.site
	sp.sites.mark()
	if path.emit == nil {
		sp.a.MovImm(rax, int64(abi.HelperRaise)|int64(path.fault)<<8)
		callStub(sp.a, abi.StubExit)
		return
	}
	path.emit()
	sp.a.Jump(asm.Always, path.back)
}

// emitAll also emits the paths that others add.
func (sp *slowPaths) emitAll() {
	for i := 0; i < len(sp.all); i++ {
		sp.emit(sp.all[i])
	}
}
