package opt

import (
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A test for null goes if the next thing that can be observed is an access to the same object, which then faults in its place.
// That access takes the test's position, so the stack trace is the same.
func mergeNullChecks(u *unit) {
	for _, b := range u.f.Blocks {
		var check *ir.Value
		for _, v := range b.Values {
			switch {
			case v.Op == ir.OpCheckNull:
				check = v
			case v.IsSpeculable():
			case check != nil && faultsLike(v, check):
				v.Flags |= ir.MayFault
				v.Pos = check.Pos
				check.Remove()
				check = nil
			default:
				check = nil
			}
		}
	}
}

func faultsLike(v, check *ir.Value) bool {
	isAccess := v.Op == ir.OpLoad || v.Op == ir.OpStore
	return isAccess && v.Args[0] == check.Args[0] && v.Int >= 0 && v.Int < abi.NullPageSize/4
}
