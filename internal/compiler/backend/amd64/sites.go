package amd64

import (
	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/code"
)

// A siteTable says which place in IL, and which handler, each instruction belongs to.
type siteTable struct {
	a   *asm.Assembler
	all []code.Mark
	// current is the site of the instruction that is being encoded.
	current code.Mark
}

// mark says that the instructions from here on belong to the current site.
func (st *siteTable) mark() {
	site := st.current
	if last := len(st.all) - 1; last >= 0 {
		site.Start = st.all[last].Start
		if st.all[last] == site {
			return
		}
		if site.Start == code.Offset(st.a.Here()) {
			st.all = st.all[:last]
		}
	}
	site.Start = code.Offset(st.a.Here())
	st.all = append(st.all, site)
}

// finish moves the sites to where the assembler has put their instructions.
func (st *siteTable) finish() []code.Mark {
	mover := st.a.Mover()
	for i := range st.all {
		st.all[i].Start = mover.Moved(st.all[i].Start)
	}
	return st.all
}
