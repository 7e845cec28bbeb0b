package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

func unsafeIntrinsic(name string) intrinsic {
	switch name {
	case "AsRef", "AsPointer":
		return always(func(t *translator, m *types.Method) {
			t.pushValue(t.retagged(t.popAddress(), t.callee(m).result.parts[0].mem))
		})
	case "As":
		return always(func(t *translator, m *types.Method) {
			t.push(object(t.popAddress(), referenceClass(m.Signature().Return)))
		})
	case "Add", "AddByteOffset":
		return advance(ir.OpAdd, name == "Add")
	case "Subtract", "SubtractByteOffset":
		return advance(ir.OpSub, name == "Subtract")
	case "ByteOffset":
		return always(func(t *translator, _ *types.Method) {
			t.pushValue(t.op(ir.OpSub, ir.I64, t.popAddress(), t.popAddress()))
		})
	case "AreSame":
		return compareAddresses(ir.Eq)
	case "IsAddressGreaterThan":
		return compareAddresses(ir.GtU)
	case "IsAddressLessThan":
		return compareAddresses(ir.LtU)
	case "SizeOf":
		return answer(func(m *types.Method) int { return m.Args()[0].Size() })
	case "SkipInit":
		return always(func(t *translator, _ *types.Method) { t.pop() })
	case "Read", "ReadUnaligned":
		return always(func(t *translator, m *types.Method) { t.push(t.load(t.shape(m.Args()[0]), t.popPointee())) })
	case "Write", "WriteUnaligned":
		return always(func(t *translator, m *types.Method) {
			value := t.pop()
			t.store(t.shape(m.Args()[0]), t.popPointee(), value)
		})
	case "Copy":
		return always(func(t *translator, m *types.Method) {
			s := t.shape(m.Args()[0])
			value := t.view(s, t.popPointee())
			t.store(s, t.popPointee(), value)
		})
	case "CopyBlock", "CopyBlockUnaligned":
		return always(func(t *translator, _ *types.Method) { t.moveBytes() })
	case "InitBlock", "InitBlockUnaligned":
		return always(func(t *translator, _ *types.Method) { t.fillBytes() })
	case "Unbox":
		return always(func(t *translator, m *types.Method) {
			m.Args()[0].Load()
			t.pushValue(t.addressOf(t.unbox(t.popAddress(), m.Args()[0])))
		})
	case "BitCast":
		return bitCast
	}
	return nil
}

func advance(op ir.Op, byElements bool) intrinsic {
	return always(func(t *translator, m *types.Method) {
		distance := t.popAddress()
		address := t.popAddress()
		if byElements {
			distance = t.scaled(distance, m.Args()[0].Size())
		}
		t.pushValue(t.op(op, min(address.Type, ir.Byref), address, distance))
	})
}

func compareAddresses(cond ir.Cond) intrinsic {
	return always(func(t *translator, _ *types.Method) {
		t.pushValue(t.compare(cond.Swapped(), t.popAddress(), t.popAddress()))
	})
}

func bitCast(t *translator, m *types.Method) bool {
	from := m.Args()[0]
	to := m.Args()[1]
	if from.Size() != to.Size() || !from.IsValueType() || !to.IsValueType() || from.IsNullable() || to.IsNullable() {
		return false
	}
	t.push(t.reinterpret(t.pop(), t.shape(from), t.shape(to)))
	return true
}
