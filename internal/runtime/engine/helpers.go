package engine

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// runHelper answers the requests that need only the runtime. [abi.Helper] lists their arguments.
func runHelper(t *vm.Thread, helper abi.Helper, args [3]mem.Word) mem.Word {
	rt := t.Runtime
	switch helper {
	case abi.HelperFault:
		if args[0] >= abi.NullPageSize {
			t.Crash(vm.ErrFault)
		}
		panic(vm.FaultFailure(abi.FaultNullReference))
	case abi.HelperCallback, abi.HelperCrashInC, abi.HelperLongJump:
		helpC(t, helper, args)
	case abi.HelperPoll:
		t.Poll(t.Context.SP)
	case abi.HelperStackCheck:
		t.Poll(args[0].Addr())
	case abi.HelperAllocObject:
		return t.Objects.Allocate(vm.TypeHandle(args[0]), 0).Word()
	case abi.HelperAllocArray:
		return t.Objects.NewSized(vm.TypeHandle(args[0]), int(args[1])).Word()
	case abi.HelperAllocMulti:
		array := t.Handles.TypeFor(vm.TypeHandle(args[0]))
		return t.Objects.ConstructArray(array, mem.Slice[int32](args[1].Addr(), int(args[2]))).Word()
	case abi.HelperInitType:
		rt.Initializers.Run(t, rt.Initializers.FlaggedType(args[0].Addr()))
	case abi.HelperCastFailed:
		vm.RefuseCast(t, vm.Object(args[0]), t.Handles.TypeFor(vm.TypeHandle(args[1])))
	case abi.HelperCheckUnbox:
		from := t.Handles.TypeOf(vm.Object(args[0]))
		to := t.Handles.TypeFor(vm.TypeHandle(args[1]))
		if !from.UnboxesTo(to) {
			panic(vm.CastFailure(from, to))
		}
	case abi.HelperBindDelegate:
		vm.BindDelegate(t, vm.Object(args[0]), vm.Object(args[1]), args[2].Addr())
	case abi.HelperMethodObject:
		return t.Objects.MethodObject(t.Handles.MethodFor(vm.MethodHandle(args[0]))).Word()
	case abi.HelperFieldObject:
		return t.Objects.FieldObject(t.Handles.FieldFor(vm.FieldHandle(args[0]))).Word()
	case abi.HelperExamine:
		return rt.Checker.Examine(t, args[0], args[1], args[2])
	case abi.HelperGiveBack:
		return rt.Checker.GiveBack(t, vm.Object(args[0])).Word()
	case abi.HelperFloatRem:
		dividend := math.Float64frombits(uint64(args[0]))
		divisor := math.Float64frombits(uint64(args[1]))
		return mem.Word(math.Float64bits(math.Mod(dividend, divisor)))
	}
	return 0
}
