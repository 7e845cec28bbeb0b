package simd

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// The importer checks alignment. A hint not to cache is ignored, since it only makes an ordinary access faster.
func x86Memory() map[string]recipe {
	return named(map[string]recipe{
		`LoadVector128 LoadAlignedVector128 LoadAlignedVector128NonTemporal LoadDquVector128
		 LoadVector256 LoadAlignedVector256 LoadAlignedVector256NonTemporal LoadDquVector256`: portable()["Load"],
		"BroadcastScalarToVector128 BroadcastScalarToVector256 LoadAndDuplicateToVector128": broadcast,
		"Store StoreAligned StoreAlignedNonTemporal StoreNonTemporal": func(b builder) *ir.Value {
			return b.store(b.Params[1].mem(), b.Args[0], b.Args[1])
		},
		"BroadcastVector128ToVector256": func(b builder) *ir.Value {
			half := b.load(ir.V128, b.Args[0])
			return b.join(half, half)
		},
		"LoadScalarVector128": func(b builder) *ir.Value { return b.withLane(b.zero(), b.lane.Mem, 0, b.load(b.lane.Mem, b.Args[0])) },

		"LoadLow":     func(b builder) *ir.Value { return b.withLane(b.Args[0], ir.V64, 0, b.load(ir.V64, b.Args[1])) },
		"LoadHigh":    func(b builder) *ir.Value { return b.withLane(b.Args[0], ir.V64, halfSize/2, b.load(ir.V64, b.Args[1])) },
		"StoreLow":    func(b builder) *ir.Value { return b.store(ir.V64, b.Args[0], b.Args[1]) },
		"StoreHigh":   func(b builder) *ir.Value { return b.store(ir.V64, b.Args[0], b.laneAt(b.Args[1], ir.V64, halfSize/2)) },
		"StoreScalar": func(b builder) *ir.Value { return b.store(b.lane.Mem, b.Args[0], b.laneAt(b.Args[1], b.lane.Mem, 0)) },

		"MaskLoad": access("vmaskload%"), "MaskStore": access("vmaskstore%"), "MaskMove": access("vmaskmovdqu"),
		"Prefetch0": access("prefetcht0"), "Prefetch1": access("prefetcht1"), "Prefetch2": access("prefetcht2"),
		"PrefetchNonTemporal": access("prefetchnta"),
		"LoadFence":           access("lfence"), "StoreFence": access("sfence"), "MemoryFence": access("mfence"), "Pause": access("pause"),

		"GatherVector128 GatherVector256 GatherMaskVector128 GatherMaskVector256": gather,
	})
}

func access(pattern string) recipe {
	return func(b builder) *ir.Value {
		return b.instruction(ir.OpMachineAccess, b.resultType(), pattern, 0, b.Args...)
	}
}

func broadcast(b builder) *ir.Value {
	b.t = b.resultType()
	if b.Params[0].IsPointer {
		return b.splat(b.load(b.lane.Mem, b.Args[0]))
	}
	return b.op("vpbroadcast#", b.Args[0])
}

func gather(b builder) *ir.Value {
	b.t = b.resultType()
	b.lane = b.Result.Lane
	args, scale := b.Args[:len(b.Args)-1], b.Args[len(b.Args)-1]
	if scale.Op != ir.OpConst || bits.OnesCount64(scale.Uint()) != 1 || scale.Int > 8 {
		return nil
	}
	indices := b.Params[len(args)/2]
	if len(args) == 2 {
		args = []*ir.Value{b.zero(), args[0], args[1], b.repeat(-1)}
	}
	return b.instruction(ir.OpMachineAccess, b.t, "vpgather"+indices.mnemonic("#")+"#", int64(bits.TrailingZeros64(scale.Uint())), args...)
}
