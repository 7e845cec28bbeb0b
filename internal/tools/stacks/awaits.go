package stacks

import (
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A machine is the class or struct that the compiler has made of an async method.
type machine struct {
	moveNext *types.Method
	// state is nil if the compiler is not one that is known here.
	state *types.Field
	// awaits has the places where it can wait, by the state that it has there.
	awaits map[int32]await
}

type await struct {
	// offset is that of the IL.
	offset int
	// awaiter is nil if it cannot be loaded.
	awaiter *types.Field
}

// stateNames are those of C# and Visual Basic.
var stateNames = []string{"<>1__state", "$State"}

// readMachine finds each await in the IL, so it needs no PDB. There the method stores a constant as its state, and then its awaiter.
func readMachine(class *types.Type) *machine {
	m := &machine{moveNext: class.MethodNamed("MoveNext", 0), awaits: map[int32]await{}}
	for _, name := range stateNames {
		if f := class.FieldNamed(name); f != nil {
			m.state = f
		}
	}
	if m.moveNext == nil || m.state == nil {
		return m
	}
	code := m.moveNext.IL().Code
	var constant int32
	isSuspending := false
	for offset := 0; offset < len(code); {
		in, err := il.Decode(code, offset)
		if err != nil {
			break
		}
		offset = in.Next
		switch general := in.Expand(); general.Op {
		case il.LdcI4:
			constant = int32(general.Int())
		case il.Stfld:
			f, _ := types.Try(func() *types.Field { return m.moveNext.Assembly().Field(in.Token(), m.moveNext.Generics()) })
			if isSuspending {
				m.awaits[constant] = await{offset: in.Offset, awaiter: f}
			}
			isSuspending = f == m.state && constant >= 0
		}
	}
	return m
}
