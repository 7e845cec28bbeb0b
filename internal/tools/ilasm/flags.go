package ilasm

import (
	"github.com/vitro/vitro/internal/format/metadata"
)

// A keyword stands for one value of some bits, or for a single bit if it has no mask.
type keyword struct {
	text        string
	value, mask uint32
}

// keywords spells flags, with a space after each word.
func keywords[F ~uint16 | ~uint32](flags F, table []keyword) string {
	text := make([]byte, 0, 64)
	for _, k := range table {
		if uint32(flags)&(k.mask|k.value) == k.value {
			text = append(append(text, k.text...), ' ')
		}
	}
	return string(text)
}

// The tables follow ECMA-335 II.23.1.
var (
	visibilityKeywords = []keyword{
		{"private", 0, 7}, {"public", 1, 7}, {"nested public", 2, 7}, {"nested private", 3, 7}, {"nested family", 4, 7},
		{"nested assembly", 5, 7}, {"nested famandassem", 6, 7}, {"nested famorassem", 7, 7},
	}
	typeKeywords = []keyword{
		{"interface", 0x20, 0}, {"abstract", 0x80, 0}, {"auto", 0, 0x18}, {"sequential", 0x8, 0x18}, {"explicit", 0x10, 0x18},
		{"ansi", 0, 0x30000}, {"unicode", 0x10000, 0x30000}, {"autochar", 0x20000, 0x30000}, {"import", 0x1000, 0},
		{"serializable", 0x2000, 0}, {"windowsruntime", 0x4000, 0}, {"sealed", 0x100, 0}, {"beforefieldinit", 0x100000, 0},
		{"specialname", 0x400, 0}, {"rtspecialname", 0x800, 0},
	}
	accessKeywords = []keyword{
		{"privatescope", 0, 7}, {"private", 1, 7}, {"famandassem", 2, 7}, {"assembly", 3, 7}, {"family", 4, 7},
		{"famorassem", 5, 7}, {"public", 6, 7},
	}
	fieldKeywords = []keyword{
		{"static", 0x10, 0}, {"initonly", 0x20, 0}, {"literal", 0x40, 0}, {"notserialized", 0x80, 0},
		{"specialname", 0x200, 0}, {"rtspecialname", 0x400, 0},
	}
	methodKeywords = []keyword{
		{"hidebysig", 0x80, 0}, {"newslot", 0x100, 0}, {"specialname", 0x800, 0}, {"rtspecialname", 0x1000, 0},
		{"static", 0x10, 0}, {"abstract", 0x400, 0}, {"strict", 0x200, 0}, {"virtual", 0x40, 0}, {"final", 0x20, 0},
		{"unmanagedexp", 0x8, 0}, {"reqsecobj", 0x8000, 0},
	}
	implKeywords = []keyword{
		{"cil", 0, 3}, {"native", 1, 3}, {"optil", 2, 3}, {"runtime", 3, 3}, {"managed", 0, 4}, {"unmanaged", 4, 0},
		{"forwardref", 0x10, 0}, {"preservesig", 0x80, 0}, {"internalcall", 0x1000, 0}, {"synchronized", 0x20, 0},
		{"noinlining", 0x8, 0}, {"aggressiveinlining", 0x100, 0}, {"nooptimization", 0x40, 0},
		{"aggressiveoptimization", 0x200, 0}, {"async", 0x2000, 0},
	}
	pinvokeKeywords = []keyword{
		{"nomangle", 1, 0}, {"ansi", 2, 6}, {"unicode", 4, 6}, {"autochar", 6, 6}, {"lasterr", 0x40, 0},
		{"winapi", 0x100, 0x700}, {"cdecl", 0x200, 0x700}, {"stdcall", 0x300, 0x700}, {"thiscall", 0x400, 0x700},
		{"fastcall", 0x500, 0x700}, {"bestfit:on", 0x10, 0x30}, {"bestfit:off", 0x20, 0x30},
		{"charmaperror:on", 0x1000, 0x3000}, {"charmaperror:off", 0x2000, 0x3000},
	}
	conventionKeywords = []keyword{
		{"instance", 0x20, 0}, {"explicit", 0x40, 0}, {"unmanaged cdecl", 1, 0xF}, {"unmanaged stdcall", 2, 0xF},
		{"unmanaged thiscall", 3, 0xF}, {"unmanaged fastcall", 4, 0xF}, {"vararg", 5, 0xF}, {"unmanaged", 9, 0xF},
	}
	genericKeywords = []keyword{
		{"+", 1, 3}, {"-", 2, 3}, {"class", 0x4, 0}, {"valuetype", 0x8, 0}, {"byreflike", 0x20, 0}, {".ctor", 0x10, 0},
	}
	accessorKeywords = []keyword{
		{".set", 0x1, 0}, {".get", 0x2, 0}, {".other", 0x4, 0}, {".addon", 0x8, 0}, {".removeon", 0x10, 0}, {".fire", 0x20, 0},
	}
	paramKeywords    = []keyword{{"[in]", 0x1, 0}, {"[out]", 0x2, 0}, {"[opt]", 0x10, 0}}
	propertyKeywords = []keyword{{"specialname", 0x200, 0}, {"rtspecialname", 0x400, 0}}
	assemblyKeywords = []keyword{{"retargetable", 0x100, 0}, {"windowsruntime", 0x200, 0xE00}}
	resourceKeywords = []keyword{{"public", 1, 7}, {"private", 2, 7}}
)

var securityActions = [...]string{
	1: "request", "demand", "assert", "deny", "permitonly", "linkcheck", "inheritcheck", "reqmin", "reqopt", "reqrefuse",
	"prejitgrant", "prejitdeny", "noncasdemand", "noncaslinkdemand", "noncasinheritance",
}

var nativeTypes = [...]string{
	0x01: "void", "bool", "int8", "unsigned int8", "int16", "unsigned int16", "int32", "unsigned int32", "int64",
	"unsigned int64", "float32", "float64", "syschar", "variant", "currency",
	0x11: "decimal", "date", "bstr", "lpstr", "lpwstr", "lptstr",
	0x18: "objectref", "iunknown", "idispatch", "struct", "interface", "safearray",
	0x1F: "int", "unsigned int", "nested struct", "byvalstr", "ansi bstr", "tbstr", "variant bool", "method",
	0x28: "as any",
	0x2B: "lpstruct",
	0x2D: "error",
}

func wordAt(words []string, i int) string {
	if i < len(words) {
		return words[i]
	}
	return ""
}

// marshalling spells how a field or parameter is converted for native code, if it says so.
func (s *speller) marshalling(parent metadata.Token) string {
	blob := s.module.MarshalOf(parent)
	if len(blob) == 0 {
		return ""
	}
	spec := metadata.ParseMarshalSpec(blob)
	text := wordAt(nativeTypes[:], int(spec.Native))
	element := wordAt(nativeTypes[:], int(spec.Element))
	switch spec.Native {
	case metadata.NativeInlineText:
		text = "fixed sysstring [" + decimal(spec.Count) + "]"
	case metadata.NativeInlineArray:
		text = "fixed array [" + decimal(spec.Count) + "]" + onlyIf(element != "", " ") + element
	case metadata.NativeArray:
		text = element + "[" + onlyIf(spec.Count > 0, decimal(spec.Count)) + onlyIf(spec.SizeParam >= 0, "+"+decimal(spec.SizeParam)) + "]"
	case metadata.NativeCustom:
		text = "custom (" + quoted(spec.Marshaler, '"') + ", " + quoted(spec.Cookie, '"') + ")"
	default:
		if text == "" || len(blob) > 1 {
			text = "{" + hexBytes(blob) + "}"
		}
	}
	return "marshal(" + text + ")"
}
