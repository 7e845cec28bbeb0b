package asm

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// SymbolReg is changed by each instruction of shareable code that names a symbol.
const SymbolReg = R11

func (a *Assembler) isInTable(o Operand) bool { return a.IsShareable && o.kind == atSymbol }

// Reachable returns the same memory as an operand that one instruction can name. In shareable code that may change SymbolReg.
func (a *Assembler) Reachable(o Operand) Operand {
	if a.isInTable(o) {
		return a.throughTable(o, SymbolReg)
	}
	return o
}

// throughTable loads the address of an operand's symbol into a register, and returns the same memory by way of that.
func (a *Assembler) throughTable(o Operand, through Reg) Operand {
	symbol := a.symbols[o.ref]
	index, isListed := a.tableEntries[symbol]
	if !isListed {
		if a.tableEntries == nil {
			a.tableEntries = map[ir.Symbol]int{}
		}
		index = len(a.relocs)
		a.tableEntries[symbol] = index
		a.relocs = append(a.relocs, code.Reloc{Symbol: symbol})
	}
	a.Mov(Qword, through, At(RBP, code.TableSlot))
	a.Mov(Qword, through, At(through, code.TableEntry(index)))
	return At(through, mem.Offset(o.Disp))
}
