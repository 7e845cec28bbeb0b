package native

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// Gates belong to the process and are never unmapped, since a library may keep a function pointer after its runtime has closed.

const (
	gateCodeSize = 16
	gatesInBlock = 4096
	// restingGates is how many must be free before one is used again, so that a stale pointer mostly finds nothing.
	restingGates = 1024
)

var gates struct {
	// blocks is replaced and never changed, so that readers take no lock.
	blocks atomic.Pointer[[]*Space]

	mu sync.Mutex
	// used counts those of the last block.
	used int
	free []*abi.Gate
}

// NewGate returns a gate that has no code.
func NewGate(owner mem.Addr) (*abi.Gate, error) {
	gates.mu.Lock()
	defer gates.mu.Unlock()
	if len(gates.free) > restingGates {
		g := gates.free[0]
		gates.free = gates.free[1:]
		g.Owner = owner
		return g, nil
	}
	if gates.used%gatesInBlock == 0 {
		if err := addGateBlock(); err != nil {
			return nil, err
		}
	}
	blocks := gateBlocks()
	block := blocks[len(blocks)-1]
	pointer := block.Code.Base.Add(mem.Offset(gates.used * gateCodeSize))
	data := gateIn(block, pointer)
	gates.used++
	mem.Store(data, abi.Gate{Entry: cCode.callback, Owner: owner, Pointer: pointer})
	instructions := gateInstructions(pointer, data)
	mem.Put(block.Writable(pointer, mem.Len(instructions)), instructions)
	return mem.At[abi.Gate](data), nil
}

func gateBlocks() []*Space {
	if blocks := gates.blocks.Load(); blocks != nil {
		return *blocks
	}
	return nil
}

// addGateBlock makes do with plain memory where no code can be mapped, since the interpreter needs only the addresses.
func addGateBlock() error {
	const codeSize = gatesInBlock * gateCodeSize
	dataSize := gatesInBlock * mem.SizeOf[abi.Gate]()
	block, err := NewSpace(codeSize, dataSize, IsAvailable)
	if err != nil {
		block, err = NewSpace(codeSize, dataSize, false)
	}
	if err != nil {
		return err
	}
	blocks := append(slices.Clip(gateBlocks()), block)
	gates.blocks.Store(&blocks)
	gates.used = 0
	return nil
}

func gateIn(block *Space, pointer mem.Addr) mem.Addr {
	return block.Data.Base.After(mem.Size(pointer-block.Code.Base) / gateCodeSize * mem.SizeOf[abi.Gate]())
}

// gateInstructions returns "lea r10, [gate]; jmp [r10]".
func gateInstructions(pointer, gate mem.Addr) []byte {
	const leaSize = 7
	lea := binary.LittleEndian.AppendUint32([]byte{0x4C, 0x8D, 0x15}, uint32(gate-pointer-leaSize))
	return append(lea, 0x41, 0xFF, 0x22)
}

// IsGate reports whether an address is, or was, the function pointer of a gate.
func IsGate(pointer mem.Addr) bool {
	for _, block := range gateBlocks() {
		if block.Code.Contains(pointer) {
			return true
		}
	}
	return false
}

// FreeGate takes back one that is no longer to be called.
func FreeGate(g *abi.Gate) {
	gates.mu.Lock()
	defer gates.mu.Unlock()
	g.Code = 0
	gates.free = append(gates.free, g)
}

// CloseGate is FreeGate for a runtime that is closed.
func CloseGate(g *abi.Gate) {
	g.Owner = 0
	FreeGate(g)
}
