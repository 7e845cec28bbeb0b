package amd64

import (
	"math/bits"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A family has the instruction that does one operation for each type of lane, or an empty name where there is none.
type family struct {
	// signed and unsigned are for lanes of 1, 2, 4 and 8 bytes. If unsigned is all empty, the sign does not matter.
	signed, unsigned [4]ir.Name
	floats           [2]ir.Name
	// immediate is that of the instructions for floats.
	immediate int64
}

type (
	bySize   = [4]ir.Name
	byFormat = [2]ir.Name
)

// families has the operations that are one instruction on the same operands. vectors.go writes the others.
var families = [ir.OpVecSigns + 1]family{
	ir.OpVecAdd:    {signed: bySize{"vpaddb", "vpaddw", "vpaddd", "vpaddq"}, floats: byFormat{"vaddps", "vaddpd"}},
	ir.OpVecSub:    {signed: bySize{"vpsubb", "vpsubw", "vpsubd", "vpsubq"}, floats: byFormat{"vsubps", "vsubpd"}},
	ir.OpVecMul:    {signed: bySize{"", "vpmullw", "vpmulld"}, floats: byFormat{"vmulps", "vmulpd"}},
	ir.OpVecDiv:    {floats: byFormat{"vdivps", "vdivpd"}},
	ir.OpVecAddSat: {signed: bySize{"vpaddsb", "vpaddsw"}, unsigned: bySize{"vpaddusb", "vpaddusw"}},
	ir.OpVecSubSat: {signed: bySize{"vpsubsb", "vpsubsw"}, unsigned: bySize{"vpsubusb", "vpsubusw"}},
	ir.OpVecMin: {
		signed:   bySize{"vpminsb", "vpminsw", "vpminsd"},
		unsigned: bySize{"vpminub", "vpminuw", "vpminud"},
		floats:   byFormat{"vminps", "vminpd"},
	},
	ir.OpVecMax: {
		signed:   bySize{"vpmaxsb", "vpmaxsw", "vpmaxsd"},
		unsigned: bySize{"vpmaxub", "vpmaxuw", "vpmaxud"},
		floats:   byFormat{"vmaxps", "vmaxpd"},
	},
	ir.OpVecAnd:  {signed: bySize{"vpand", "vpand", "vpand", "vpand"}, floats: byFormat{"vandps", "vandpd"}},
	ir.OpVecOr:   {signed: bySize{"vpor", "vpor", "vpor", "vpor"}, floats: byFormat{"vorps", "vorpd"}},
	ir.OpVecXor:  {signed: bySize{"vpxor", "vpxor", "vpxor", "vpxor"}, floats: byFormat{"vxorps", "vxorpd"}},
	ir.OpVecAbs:  {signed: bySize{"vpabsb", "vpabsw", "vpabsd"}},
	ir.OpVecSqrt: {floats: byFormat{"vsqrtps", "vsqrtpd"}},

	ir.OpVecRoundEven:  {floats: byFormat{"vroundps", "vroundpd"}, immediate: 8},
	ir.OpVecFloor:      {floats: byFormat{"vroundps", "vroundpd"}, immediate: 9},
	ir.OpVecCeil:       {floats: byFormat{"vroundps", "vroundpd"}, immediate: 10},
	ir.OpVecTrunc:      {floats: byFormat{"vroundps", "vroundpd"}, immediate: 11},
	ir.OpVecMulAdd:     {floats: byFormat{"vfmadd213ps", "vfmadd213pd"}},
	ir.OpVecIntToFloat: {floats: byFormat{"vcvtdq2ps", "vcvtdq2pd"}},
	ir.OpVecSigns:      {signed: bySize{"vpmovmskb", "", "vmovmskps", "vmovmskpd"}, floats: byFormat{"vmovmskps", "vmovmskpd"}},
}

// These are parts of longer sequences, or take their operands in another form than the operation does.
var (
	andNots = family{signed: bySize{"vpandn", "vpandn", "vpandn", "vpandn"}, floats: byFormat{"vandnps", "vandnpd"}}
	equals  = family{signed: bySize{"vpcmpeqb", "vpcmpeqw", "vpcmpeqd", "vpcmpeqq"}}
	exceeds = family{signed: bySize{"vpcmpgtb", "vpcmpgtw", "vpcmpgtd", "vpcmpgtq"}}
	relates = family{floats: byFormat{"vcmpps", "vcmppd"}}
	// packs is by the size of the result's lanes.
	packs = family{signed: bySize{"vpacksswb", "vpackssdw"}, unsigned: bySize{"vpackuswb", "vpackusdw"}}

	maskedStores = family{signed: bySize{2: "vmaskstoreps", 3: "vmaskstorepd"}, floats: byFormat{"vmaskstoreps", "vmaskstorepd"}}
)

// A shiftFamily has the instructions that shift by an immediate, by a register's low word, and by a count in each lane.
type shiftFamily struct{ byImmediate, byRegister, byLane family }

var (
	leftShifts = shiftFamily{
		byImmediate: family{signed: bySize{"", "vpsllwi", "vpslldi", "vpsllqi"}},
		byRegister:  family{signed: bySize{"", "vpsllw", "vpslld", "vpsllq"}},
		byLane:      family{signed: bySize{2: "vpsllvd", 3: "vpsllvq"}},
	}
	rightShifts = shiftFamily{
		byImmediate: family{signed: bySize{"", "vpsrawi", "vpsradi"}, unsigned: bySize{"", "vpsrlwi", "vpsrldi", "vpsrlqi"}},
		byRegister:  family{signed: bySize{"", "vpsraw", "vpsrad"}, unsigned: bySize{"", "vpsrlw", "vpsrld", "vpsrlq"}},
		byLane:      family{signed: bySize{2: "vpsravd"}, unsigned: bySize{2: "vpsrlvd", 3: "vpsrlvq"}},
	}
)

// widenings is by the size of the result's lanes, and each family by that of the operand's.
var widenings = [...]family{
	2: {signed: bySize{"vpmovsxbw"}, unsigned: bySize{"vpmovzxbw"}},
	4: {signed: bySize{"vpmovsxbd", "vpmovsxwd"}, unsigned: bySize{"vpmovzxbd", "vpmovzxwd"}},
	8: {
		signed:   bySize{"vpmovsxbq", "vpmovsxwq", "vpmovsxdq"},
		unsigned: bySize{"vpmovzxbq", "vpmovzxwq", "vpmovzxdq"},
		floats:   byFormat{"vcvtps2pd"},
	},
}

// floatPredicates are the immediates of VCMPPS.
var floatPredicates = [ir.CondCount]int64{
	ir.Eq: 0, ir.Lt: 1, ir.Le: 2, ir.Ne: 4, ir.GeU: 5, ir.GtU: 6, ir.LtU: 9, ir.LeU: 10, ir.Ge: 13, ir.Gt: 14,
}

func (fa *family) instruction(lane ir.Type, isUnsigned bool) ir.Name {
	index := bits.TrailingZeros(uint(lane.Size()))
	switch {
	case lane.IsFloat():
		return fa.floats[index-2]
	case isUnsigned && fa.unsigned != bySize{}:
		return fa.unsigned[index]
	}
	return fa.signed[index]
}
