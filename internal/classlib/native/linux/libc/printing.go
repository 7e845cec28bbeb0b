package libc

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func printFunctions(stdio *stdio) table {
	// formats is a function whose format is one of its arguments, and whose values are all the later ones.
	formats := func(index int, deliver func(c call, text string) int) function {
		return func(c call) int {
			text := format(c.text(index), &values{call: c.after(index + 1)})
			status := deliver(c, text)
			if status < 0 {
				return -1
			}
			return len(text)
		}
	}
	return table{
		"printf":  formats(0, func(c call, text string) int { return stdio.print(c, stdio.standardStream(c, standardOutput), text) }),
		"fprintf": formats(1, func(c call, text string) int { return stdio.print(c, c.long(0), text) }),
		"dprintf": formats(1, func(c call, text string) int { return stdio.writeAll(c, c.int(0), text) }),
		"sprintf": formats(1, func(c call, text string) int {
			put(c.pointer(0), text)
			return 0
		}),
		"snprintf": formats(2, func(c call, text string) int {
			putAtMost(c.pointer(0), c.size(1), text)
			return 0
		}),
		"asprintf": formats(1, func(c call, text string) int {
			c.pointer(0).StoreAddr(c.thread.Memory.CString(text))
			return 0
		}),
	}
}

// values gives out a variable list of arguments in turn.
type values struct {
	call             call
	integers, floats int
}

func (v *values) nextInteger() int {
	v.integers++
	return v.call.long(v.integers - 1)
}

func (v *values) nextDouble() float64 {
	v.floats++
	return v.call.double(v.floats - 1)
}

// A conversion is one % of a format.
type conversion struct {
	flags string
	// precision is negative if none is given.
	width, precision int
	// size is that of an integer, in bytes.
	size int
	verb byte
}

var printPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%([-+ #0']*)(\*|\d*)(\.(?:\*|\d*))?(hh|h|ll|[lqjzt]?)((?s).?)`)
})

// sizeOf takes a length modifier.
func sizeOf(modifier string) int {
	switch modifier {
	case "hh":
		return 1
	case "h":
		return 2
	case "":
		return 4
	}
	return 8
}

func format(text string, v *values) string {
	number := func(digits string) int {
		if digits == "*" {
			return int(int32(v.nextInteger()))
		}
		n, _ := strconv.ParseInt(digits, 10, 32) // No digits mean zero.
		return int(n)
	}
	return printPattern().ReplaceAllStringFunc(text, func(match string) string {
		parts := printPattern().FindStringSubmatch(match)
		f := conversion{flags: parts[1], width: number(parts[2]), precision: -1, size: sizeOf(parts[4]), verb: (parts[5] + "%")[0]}
		if f.width < 0 {
			f.flags, f.width = f.flags+"-", -f.width
		}
		if parts[3] != "" {
			f.precision = number(parts[3][1:])
		}
		// The text is made in Go's heap, which no limit counts.
		const widest = 1 << 24
		if f.width > widest || f.precision > widest && f.verb != 's' || parts[4] == "l" && (f.verb == 's' || f.verb == 'c') {
			panic(vm.Unsupported("the conversion " + match + " of printf"))
		}
		return f.apply(v, match)
	})
}

func (f conversion) has(flag string) bool { return strings.Contains(f.flags, flag) }

func (f conversion) apply(v *values, match string) string {
	switch f.verb {
	case '%':
		return "%"
	case 'c':
		return f.pad("", string([]byte{byte(v.nextInteger())}), false)
	case 'm':
		text := system.Describe(v.call.thread.Context.Errno())
		return f.pad("", text[:min(uint(len(text)), uint(f.precision))], false)
	case 's':
		const null = "(null)"
		if start := mem.Addr(v.nextInteger()); start != 0 {
			return f.pad("", string(charsAtMost(start, uint(f.precision))), false)
		} else if uint(f.precision) < uint(len(null)) {
			return f.pad("", "", false)
		}
		return f.pad("", null, false)
	case 'p':
		if address := v.nextInteger(); address != 0 {
			return f.pad(f.sign(false)+"0x", fmt.Sprintf("%0*x", max(f.precision, 0), uint(address)), f.precision < 0)
		}
		return f.pad("", "(nil)", false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return f.cased(f.integer(v.nextInteger()))
	case 'f', 'F', 'e', 'E', 'g', 'G', 'a', 'A':
		return f.cased(f.float(v.nextDouble()))
	}
	panic(vm.Unsupported("the conversion " + match + " of printf"))
}

func (f conversion) cased(text string) string {
	if f.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (f conversion) pad(prefix, body string, allowsZeros bool) string {
	switch missing := max(f.width-len(prefix)-len(body), 0); {
	case f.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case f.has("0") && allowsZeros:
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + prefix + body
	}
}

func (f conversion) sign(isNegative bool) string {
	switch {
	case isNegative:
		return "-"
	case f.has("+"):
		return "+"
	case f.has(" "):
		return " "
	}
	return ""
}

func (f conversion) integer(value int) string {
	unused := 64 - 8*f.size
	magnitude := uint64(value) << unused >> unused
	base := 10
	prefix := ""
	switch f.verb {
	case 'd', 'i':
		value = value << unused >> unused
		magnitude = uint64(abs(value))
		prefix = f.sign(value < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if f.has("#") && magnitude != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if magnitude == 0 && f.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(f.precision-len(digits), 0)) + digits
	if base == 8 && f.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return f.pad(prefix, digits, f.precision < 0)
}

func (f conversion) float(x float64) string {
	sign := f.sign(math.Signbit(x))
	verb := f.verb | ' '
	precision := f.precision
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return f.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return f.pad(sign, "inf", false)
	case verb == 'a':
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[len("0x"):], "p")
		power, _ := strconv.Atoi(exponent)
		return f.pad(sign+"0x", digits+"p"+exponent[:1]+strconv.Itoa(abs(power)), true)
	case precision < 0:
		precision = 6
	}
	if verb == 'g' {
		verb = 'e'
		precision = max(precision, 1) - 1
		_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if power, _ := strconv.Atoi(exponent); power >= -4 && power <= precision {
			verb, precision = 'f', precision-power
		}
	}
	digits, exponent, hasExponent := strings.Cut(strconv.FormatFloat(x, verb, precision, 64), "e")
	switch {
	case f.has("#") && precision == 0:
		digits += "."
	case !f.has("#") && f.verb|' ' == 'g' && precision > 0:
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if hasExponent {
		digits += "e" + exponent
	}
	return f.pad(sign, digits, true)
}
