package asm

import "golang.org/x/sys/cpu"

// Features says which instructions beyond x86-64-v2 the code may use.
type Features struct {
	AVX bool
	BMI bool // BMI1, BMI2 and LZCNT
	// Vectors says that it has all that vector operations need: the above, AVX2, FMA, AES and PCLMULQDQ.
	Vectors bool
}

// HostFeatures returns those of this machine.
func HostFeatures() Features {
	f := Features{AVX: cpu.X86.HasAVX, BMI: cpu.X86.HasBMI1 && cpu.X86.HasBMI2}
	f.Vectors = f.AVX && f.BMI && cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasAES && cpu.X86.HasPCLMULQDQ
	return f
}

func (f Features) String() string {
	text := "x86-64-v2"
	if f.AVX {
		text += ", AVX"
	}
	if f.BMI {
		text += ", BMI1, BMI2, LZCNT"
	}
	if f.Vectors {
		text += ", AVX2, FMA, AES, PCLMULQDQ"
	}
	return text
}
