package ilasm

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
)

// reservedWords are those of ILAsm's grammar, with the opcodes' other names.
const reservedWords = `abstract aggressiveinlining aggressiveoptimization algorithm alignment amd64 ansi any arm arm64
array as assembly assert async at auto autochar beforefieldinit bestfit blob blob_object bool brinst brnull brzero bstr
byreflike bytearray byvalstr callconv callmostderived carray catch cdecl cf char charmaperror cil class clsid constraint
currency custom date decimal default demand deny endfault enum error explicit extends extern false famandassem family
famorassem fastcall fault field filetime filter final finally fixed flags float float32 float64 forwarder forwardref
fromunmanaged handler hidebysig hresult idispatch iidparam il illegal implements implicitcom implicitres import in
inheritcheck init initonly instance int int16 int32 int64 int8 interface internalcall iunknown lasterr legacy library
linkcheck literal lpstr lpstruct lptstr lpvoid lpwstr managed marshal mdtoken method modopt modreq native nested newslot
noappdomain noinlining nomachine nomangle nometadata noncasdemand noncasinheritance noncaslinkdemand nooptimization
noplatform noprocess notserialized null nullref object objectref off on opt optil out permitonly pinned pinvokeimpl
prejitdeny prejitgrant preservesig private privatescope property public record refany reqmin reqopt reqrefuse reqsecobj
request retainappdomain retargetable rtspecialname runtime safearray sealed sequential serializable specialname static
stdcall storage stored_object stream streamed_object strict string struct synchronized syschar sysstring tbstr thiscall
tls to true type typedref uint uint16 uint32 uint64 uint8 unicode unmanaged unmanagedexp unsigned unused userdefined
value valuetype vararg variant vector virtual void wchar winapi windowsruntime with x86`

var reserved = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(reservedWords) {
		words[word] = true
	}
	for op := range il.OpcodeLimit {
		if op.IsValid() {
			words[op.String()] = true
		}
	}
	return words
})

// identifier quotes a name unless ILAsm would read it as it is.
func identifier(name string) string {
	if name == ".ctor" || name == ".cctor" || isDottedName(name) && !reserved()[name] {
		return name
	}
	return quoted(name, '\'')
}

func isDottedName(name string) bool {
	atStart := true
	for _, c := range []byte(name) {
		isLetter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c == '@' || c == '`' || c == '?'
		mayFollow := c == '.' || c >= '0' && c <= '9'
		if !isLetter && (atStart || !mayFollow) {
			return false
		}
		atStart = c == '.'
	}
	return !atStart
}

func qualified(namespace, name string) string {
	if namespace == "" {
		return identifier(name)
	}
	return identifier(namespace) + "." + identifier(name)
}

// quoted writes what cannot be seen as the octal escapes of its UTF-8.
func quoted(text string, quote byte) string {
	out := append(make([]byte, 0, len(text)+2), quote)
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch control := strings.IndexRune("\a\b\t\n\v\f\r", r); {
		case r == rune(quote) || r == '\\':
			out = append(out, '\\', byte(r))
		case control >= 0:
			out = append(out, '\\', "abtnvfr"[control])
		case isVisible(r):
			out = append(out, text[:size]...)
		default:
			for _, c := range []byte(text[:size]) {
				out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
			}
		}
		text = text[size:]
	}
	return string(append(out, quote))
}

func isVisible(r rune) bool { return r != utf8.RuneError && unicode.IsPrint(r) }

// stringLiteral falls back on bytes for text that escapes cannot give exactly, such as a lone surrogate.
func stringLiteral(units metadata.UTF16) string {
	text := units.String()
	if len(units)%2 != 0 || strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && !isVisible(r) }) {
		return "bytearray (" + hexBytes(units) + ")"
	}
	return quoted(text, '"')
}

func hexBytes(data []byte) string {
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, 3*len(data))
	for _, c := range data {
		out = append(out, ' ', digits[c>>4], digits[c&15])
	}
	return string(out[min(len(out), 1):])
}

func hexDigits(n uint64, width int) string {
	digits := strings.ToUpper(strconv.FormatUint(n, 16))
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}

func decimal[T int | uint16 | uint32](n T) string { return strconv.Itoa(int(n)) }

func floatFromBits(bits uint64, size int) float64 {
	if size == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// floatLiteral always has a point, as ILAsm takes an integer for the bits. Those serve for what is not finite.
func floatLiteral(bits uint64, size int) string {
	value := floatFromBits(bits, size)
	text := strconv.FormatFloat(value, 'g', -1, size)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return "float" + decimal(size) + "(0x" + hexDigits(bits, size/4) + ") /* " + text + " */"
	}
	mantissa, exponent, hasExponent := strings.Cut(text, "e")
	return mantissa + onlyIf(!strings.Contains(mantissa, "."), ".0") + onlyIf(hasExponent, "e") + exponent
}

func readBits(r *metadata.BlobReader, element metadata.ElementType) (bits uint64) {
	for i, c := range r.Bytes(element.FixedSize()) {
		bits |= uint64(c) << (8 * i)
	}
	return bits
}

// scalar spells the value of a type that has a fixed size.
func scalar(element metadata.ElementType, bits uint64) string {
	size := 8 * element.FixedSize()
	switch element {
	case metadata.ElementBoolean:
		return strconv.FormatBool(bits != 0)
	case metadata.ElementChar:
		return "0x" + hexDigits(bits, 4)
	case metadata.ElementI1, metadata.ElementI2, metadata.ElementI4, metadata.ElementI8:
		return strconv.FormatInt(int64(bits)<<(64-size)>>(64-size), 10)
	case metadata.ElementR4, metadata.ElementR8:
		return floatLiteral(bits, size)
	}
	return strconv.FormatUint(bits, 10)
}

// initializer spells the constant of a field, parameter or property, if it has one.
func (s *speller) initializer(parent metadata.Token) string {
	constant, ok := s.module.ConstantOf(parent)
	switch {
	case !ok:
		return ""
	case constant.Type == metadata.ElementString:
		return " = " + stringLiteral(constant.Value)
	case constant.Type == metadata.ElementClass:
		return " = nullref"
	case constant.Type.FixedSize() == 0:
		panic(malformed("a constant has an impossible type"))
	}
	r := metadata.NewBlobReader(constant.Value)
	value := scalar(constant.Type, readBits(&r, constant.Type))
	typeName := primitives[constant.Type].keyword
	if strings.HasPrefix(value, typeName) {
		return " = " + value
	}
	return " = " + typeName + "(" + value + ")"
}
