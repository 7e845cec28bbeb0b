package engine

import (
	"math"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// runHelper answers the requests that need only the runtime. [abi.Helper] lists their arguments.
func runHelper(t *vm.Thread, helper abi.Helper, args arguments) mem.Word {
	rt := t.Runtime
	switch helper {
	case abi.HelperFault:
		if args.first >= abi.NullPageSize {
			t.Crash(vm.ErrFault)
		}
		panic(vm.FaultFailure(abi.FaultNullReference))
	case abi.HelperCallback, abi.HelperCrashInC, abi.HelperLongJump:
		helpC(t, helper, args)
	case abi.HelperPoll:
		t.Poll(t.Context.SP)
	case abi.HelperStackCheck:
		t.Poll(args.first.Addr())
	case abi.HelperAllocObject:
		return t.Objects.Allocate(vm.TypeHandle(args.first), 0).Word()
	case abi.HelperAllocArray:
		return t.Objects.NewSized(vm.TypeHandle(args.first), int(args.second)).Word()
	case abi.HelperAllocMulti:
		array := t.Handles.TypeFor(vm.TypeHandle(args.first))
		return t.Objects.ConstructArray(array, mem.Slice[int32](args.second.Addr(), int(args.third))).Word()
	case abi.HelperInitType:
		rt.Initializers.Run(t, rt.Initializers.FlaggedType(args.first.Addr()))
	case abi.HelperCastFailed:
		vm.RefuseCast(t, vm.Object(args.first), t.Handles.TypeFor(vm.TypeHandle(args.second)))
	case abi.HelperCheckUnbox:
		from := t.Handles.TypeOf(vm.Object(args.first))
		to := t.Handles.TypeFor(vm.TypeHandle(args.second))
		if !from.UnboxesTo(to) {
			panic(vm.CastFailure(from, to))
		}
	case abi.HelperBindDelegate:
		vm.BindDelegate(t, vm.Object(args.first), vm.Object(args.second), args.third.Addr())
	case abi.HelperMethodObject:
		return t.Objects.MethodObject(t.Handles.MethodFor(vm.MethodHandle(args.first))).Word()
	case abi.HelperFieldObject:
		return t.Objects.FieldObject(t.Handles.FieldFor(vm.FieldHandle(args.first))).Word()
	case abi.HelperExamine:
		return rt.Checker.Examine(t, args.first, args.second, args.third)
	case abi.HelperGiveBack:
		return rt.Checker.GiveBack(t, vm.Object(args.first), args.second != 0).Word()
	case abi.HelperFloatRem:
		dividend := math.Float64frombits(uint64(args.first))
		divisor := math.Float64frombits(uint64(args.second))
		return mem.Word(math.Float64bits(math.Mod(dividend, divisor)))
	}
	return 0
}
