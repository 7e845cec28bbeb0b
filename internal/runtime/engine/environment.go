package engine

import (
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An environment implements [importer.Env].
type environment struct {
	rt *vm.Runtime
	// recorder is that of the current compilation, or nil.
	recorder *recorder
}

func (e *environment) Body(m *types.Method) *types.Body {
	isBound := e.rt.Natives.For(m) != nil
	if e.recorder != nil {
		e.recorder.noteBody(m, isBound)
	}
	if isBound {
		return nil
	}
	if !m.HasBody() {
		panic(&types.Error{Kind: types.BadImage, Message: "Bad IL format: " + m.String() + " has no body."})
	}
	return m.Body()
}

func (e *environment) Linker(home *types.Assembly, sig *types.Signature) *types.Method {
	return e.rt.Host.Linker(e.rt, home, sig)
}
