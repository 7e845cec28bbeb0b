package asm

import (
	"strconv"
	"strings"
	"sync"
)

// An Encoding says how to emit the instruction that an OpMachine names.
type Encoding struct {
	Op Opcode
	W  Width
	// Roles says where the result goes, and then each operand:
	//
	//	r  ModRM's register    v  VEX's register    m  ModRM's register or memory    u  likewise, but no memory
	//	a  an address          x  the immediate's upper half      d  the result's register     -  nowhere
	Roles        string
	HasImmediate bool
	// Extension fills ModRM's register field if no role does.
	Extension Reg
	// SetsFlags says that the result is whether the flags are then as holds says.
	SetsFlags bool
	Holds     Condition
}

// Each line has the roles, with an i for an immediate; the prefix and opcode map; and then mnemonics with their opcodes,
// each perhaps with an extension, or W. A mnemonic ends in an i of our own where it would not tell two forms apart.
const encodingTable = `
rvm   66.0F  vpaddb=FC vpaddw=FD vpaddd=FE vpaddq=D4 vpsubb=F8 vpsubw=F9 vpsubd=FA vpsubq=FB
rvm   66.0F  vpaddsb=EC vpaddsw=ED vpaddusb=DC vpaddusw=DD
rvm   66.0F  vpsubsb=E8 vpsubsw=E9 vpsubusb=D8 vpsubusw=D9 vpand=DB vpandn=DF vpor=EB vpxor=EF vpavgb=E0 vpavgw=E3 vpsadbw=F6 vpmaddwd=F5
rvm   66.0F  vpcmpeqb=74 vpcmpeqw=75 vpcmpeqd=76 vpcmpgtb=64 vpcmpgtw=65 vpcmpgtd=66 vpmaxub=DE vpmaxsw=EE vpminub=DA vpminsw=EA
rvm   66.0F  vpmullw=D5 vpmulhw=E5 vpmulhuw=E4 vpmuludq=F4 vpacksswb=63 vpackssdw=6B vpackuswb=67
rvm   66.0F  vpunpcklbw=60 vpunpcklwd=61 vpunpckldq=62 vpunpcklqdq=6C vpunpckhbw=68 vpunpckhwd=69 vpunpckhdq=6A vpunpckhqdq=6D
rvm   66.0F  vpsllw=F1 vpslld=F2 vpsllq=F3 vpsrlw=D1 vpsrld=D2 vpsrlq=D3 vpsraw=E1 vpsrad=E2
vui   66.0F  vpsllwi=71/6 vpslldi=72/6 vpsllqi=73/6 vpsrlwi=71/2 vpsrldi=72/2 vpsrlqi=73/2 vpsrawi=71/4 vpsradi=72/4
vui   66.0F  vpslldq=73/7 vpsrldq=73/3
rvm   66.38  vpshufb=00 vphaddw=01 vphaddd=02 vphaddsw=03 vpmaddubsw=04 vphsubw=05 vphsubd=06 vphsubsw=07 vpsignb=08 vpsignw=09 vpsignd=0A
rvm   66.38  vpmulhrsw=0B vpermilps=0C vpermilpd=0D vpmuldq=28 vpcmpeqq=29 vpackusdw=2B vpermd=36 vpcmpgtq=37 vpmulld=40
rvm   66.38  vpminsb=38 vpminsd=39 vpminuw=3A vpminud=3B vpmaxsb=3C vpmaxsd=3D vpmaxuw=3E vpmaxud=3F
rvm   66.38  vpsrlvd=45 vpsrlvq=45W vpsravd=46 vpsllvd=47 vpsllvq=47W vaesenc=DC vaesenclast=DD vaesdec=DE vaesdeclast=DF
rm    66.38  vpabsb=1C vpabsw=1D vpabsd=1E vphminposuw=41 vaesimc=DB vpbroadcastb=78 vpbroadcastw=79 vpbroadcastd=58 vpbroadcastq=59
rm    66.38  vpmovsxbw=20 vpmovsxbd=21 vpmovsxbq=22 vpmovsxwd=23 vpmovsxwq=24 vpmovsxdq=25
rm    66.38  vpmovzxbw=30 vpmovzxbd=31 vpmovzxbq=32 vpmovzxwd=33 vpmovzxwq=34 vpmovzxdq=35
-rm   66.38  vptest=17 vtestps=0E vtestpd=0F
rav   66.38  vmaskloadps=2C vmaskloadpd=2D
-avr  66.38  vmaskstoreps=2E vmaskstorepd=2F
rdvm  66.38  vfmaddsub213ps=A6 vfmaddsub213pd=A6W vfmsubadd213ps=A7 vfmsubadd213pd=A7W
rdvm  66.38  vfmadd213ps=A8 vfmadd213pd=A8W vfmadd213ss=A9 vfmadd213sd=A9W vfmsub213ps=AA vfmsub213pd=AAW vfmsub213ss=AB vfmsub213sd=ABW
rdvm  66.38  vfnmadd213ps=AC vfnmadd213pd=ACW vfnmadd213ss=AD vfnmadd213sd=ADW
rdvm  66.38  vfnmsub213ps=AE vfnmsub213pd=AEW vfnmsub213ss=AF vfnmsub213sd=AFW
rmi   66.3A  vpermq=00W vpermilpsi=04 vpermilpdi=05 vroundps=08 vroundpd=09 vaeskeygenassist=DF
rvmi  66.3A  vpblendd=02 vroundss=0A vroundsd=0B vblendps=0C vblendpd=0D vpblendw=0E vpalignr=0F vdpps=40 vdppd=41 vmpsadbw=42
rvmi  66.3A  vpclmulqdq=44 vperm2i128=46
rvui  66.3A  vinsertps=21
rvmx  66.3A  vblendvps=4A vblendvpd=4B vpblendvb=4C
rvm   00.0F  vaddps=58 vmulps=59 vsubps=5C vminps=5D vdivps=5E vmaxps=5F vandps=54 vandnps=55 vorps=56 vxorps=57 vunpcklps=14 vunpckhps=15
rvm   66.0F  vaddpd=58 vmulpd=59 vsubpd=5C vminpd=5D vdivpd=5E vmaxpd=5F vandpd=54 vandnpd=55 vorpd=56 vxorpd=57 vunpcklpd=14 vunpckhpd=15
rvm   66.0F  vhaddpd=7C vhsubpd=7D vaddsubpd=D0
rvm   F3.0F  vaddss=58 vmulss=59 vsubss=5C vminss=5D vdivss=5E vmaxss=5F vsqrtss=51 vrsqrtss=52 vrcpss=53 vcvtsi2ss=2A vcvtss2sd=5A
rvm   F2.0F  vaddsd=58 vmulsd=59 vsubsd=5C vminsd=5D vdivsd=5E vmaxsd=5F vsqrtsd=51 vcvtsi2sd=2A vcvtsd2ss=5A
rvm   F2.0F  vhaddps=7C vhsubps=7D vaddsubps=D0
rvu   00.0F  vmovhlps=12 vmovlhps=16
rvmi  00.0F  vcmpps=C2 vshufps=C6
rvmi  66.0F  vcmppd=C2 vshufpd=C6
rvmi  F3.0F  vcmpss=C2
rvmi  F2.0F  vcmpsd=C2
rm    00.0F  vsqrtps=51 vrsqrtps=52 vrcpps=53 vcvtps2pd=5A vcvtdq2ps=5B
rm    66.0F  vsqrtpd=51 vcvtpd2ps=5A vcvtps2dq=5B vcvttpd2dq=E6
rm    F3.0F  vmovsldup=12 vmovshdup=16 vcvttss2si=2C vcvtss2si=2D vcvttps2dq=5B vcvtdq2pd=E6
rm    F2.0F  vmovddup=12 vcvttsd2si=2C vcvtsd2si=2D vcvtpd2dq=E6
rmi   66.0F  vpshufd=70
rmi   F3.0F  vpshufhw=70
rmi   F2.0F  vpshuflw=70
ru    00.0F  vmovmskps=50
ru    66.0F  vmovmskpd=50 vpmovmskb=D7
rvm   00.38  andn=F2
vm    00.38  blsr=F3/1 blsmsk=F3/2 blsi=F3/3
rmv   00.38  bzhi=F5 bextr=F7
rvm   F2.38  pdep=F5
rvm   F3.38  pext=F5`

// Lookup returns the encoding for a mnemonic, or nil if the table cannot describe that instruction.
func Lookup(mnemonic string) *Encoding { return encodings()[mnemonic] }

var encodings = sync.OnceValue(func() map[string]*Encoding {
	fields := map[string]Opcode{"66": With66, "F3": WithF3, "F2": WithF2, "0F": Map0F, "38": Map0F38, "3A": Map0F3A}
	all := make(map[string]*Encoding, strings.Count(encodingTable, "="))
	for line := range strings.Lines(encodingTable[1:]) {
		words := strings.Fields(line)
		for _, word := range words[2:] {
			name, rest, _ := strings.Cut(word, "=")
			last, _ := strconv.ParseUint(rest[:2], 16, 8)
			e := Encoding{Op: fields[words[1][:2]] | fields[words[1][3:]] | Opcode(last), W: rest[2:] == "W"}
			e.Roles, e.HasImmediate = strings.CutSuffix(words[0], "i")
			if len(rest) == 4 {
				e.Extension = Reg(rest[3] - '0')
			}
			all[name] = &e
			if e.Roles == "-rm" {
				for suffix, holds := range map[string]Condition{"z": Equal, "c": Below, "nzc": Above} {
					all[name+suffix] = &Encoding{Op: e.Op, Roles: e.Roles, SetsFlags: true, Holds: holds}
				}
			}
		}
	}
	return all
})
