package libc

import (
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

const spaces = " \t\n\v\f\r"

func abs(n int) int { return max(n, -n) }

// An integer is what text begins with. Its length is zero if that is none.
type integer struct {
	magnitude            uint64
	isNegative, isTooBig bool
	length               int
}

func (n integer) wrapped() int {
	if n.isNegative {
		return -int(n.magnitude)
	}
	return int(n.magnitude)
}

func digitOf(text string, index int) int {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	if index < len(text) && strings.IndexByte(digits, lower(text[index])) >= 0 {
		return strings.IndexByte(digits, lower(text[index]))
	}
	return len(digits)
}

// parseInteger takes the base from the prefix if it is zero.
func parseInteger(text string, base int) (n integer) {
	rest := strings.TrimLeft(text, spaces)
	rest, n.isNegative = strings.CutPrefix(rest, "-")
	if !n.isNegative {
		rest = strings.TrimPrefix(rest, "+")
	}
	switch {
	case (base == 0 || base == 16) && digitOf(rest, 2) < 16 && strings.EqualFold(rest[:2], "0x"):
		base, rest = 16, rest[2:]
	case base == 0 && strings.HasPrefix(rest, "0"):
		base = 8
	case base == 0:
		base = 10
	}
	for i := 0; digitOf(rest, i) < base; i++ {
		high, low := bits.Mul64(n.magnitude, uint64(base))
		sum, carry := bits.Add64(low, uint64(digitOf(rest, i)), 0)
		n.magnitude = sum
		n.isTooBig = n.isTooBig || high|carry != 0
		n.length = len(text) - len(rest) + i + 1
	}
	return n
}

var floatPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		special     = `infinity|inf|nan(?:\(\w*\))?`
		hexadecimal = `0x([\da-f]+\.?[\da-f]*|\.[\da-f]+)(p[-+]?\d+)?`
		decimal     = `(\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`
	)
	return regexp.MustCompile(`^[\s\v]*(?i)([-+]?)(` + special + `|` + hexadecimal + `|` + decimal + `)`)
})

// parseFloat reads the number that text begins with.
func parseFloat(text string, bitSize int) (x float64, length int, isInRange bool) {
	parts := floatPattern().FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, true
	}
	number := parts[2]
	if parts[3] != "" && parts[4] == "" {
		number += "p0"
	}
	x, err := strconv.ParseFloat(number, bitSize)
	if lower(number[0]) == 'n' {
		const quietNaN = 0x7FF8 << 48 // Go's has a payload.
		x = math.Float64frombits(quietNaN)
		err = nil
	}
	smallestNormal := 0x1p-1022
	if bitSize == 32 {
		smallestNormal = 0x1p-126
	}
	// Hexadecimal digits are taken to be exact.
	isUnderflow := x == 0 && strings.Trim(parts[3]+parts[5], "0.") != "" || x != 0 && x < smallestNormal && parts[3] == ""
	if parts[1] == "-" {
		x = -x
	}
	return x, len(parts[0]), err == nil && !isUnderflow
}

// endAt stores where a number ends, if the second argument asks for that.
func endAt(c call, length int) {
	if c.pointer(1) != 0 {
		*at[mem.Addr](c, 1) = c.pointer(0).Add(mem.Offset(length))
	}
}

func toSigned(c call, n integer) int {
	if limit := uint64(math.MaxInt64) + uint64(fromBool(n.isNegative)); n.isTooBig || n.magnitude > limit {
		c.fail(unix.ERANGE)
		return int(limit)
	}
	return n.wrapped()
}

func toUnsigned(c call, n integer) int {
	if n.isTooBig {
		return c.fail(unix.ERANGE)
	}
	return n.wrapped()
}

func toInteger(limit func(call, integer) int) function {
	return func(c call) int {
		const highestBase = 36
		if base := c.int(2); base < 0 || base == 1 || base > highestBase {
			return c.null(unix.EINVAL)
		}
		n := parseInteger(c.text(0), c.int(2))
		endAt(c, n.length)
		return limit(c, n)
	}
}

func toFloat(c call, bitSize int) float64 {
	x, length, isInRange := parseFloat(c.text(0), bitSize)
	endAt(c, length)
	if !isInRange {
		c.fail(unix.ERANGE)
	}
	return x
}

func numberFunctions(ending *ending) table {
	decimal := func(c call) int { return toSigned(c, parseInteger(c.text(0), 10)) }
	longAbs := func(c call) int { return abs(c.long(0)) }
	divide := func(c call, x, y int) (quotient, remainder int) {
		if y == 0 {
			ending.die(c, vm.KilledBy(unix.SIGFPE).Status)
		}
		return x / y, x % y
	}
	longDivide := func(c call) int {
		quotient, remainder := divide(c, c.long(0), c.long(1))
		c.second.Set(remainder)
		return quotient
	}
	return table{
		"atoi":     func(c call) int { return int(int32(decimal(c))) },
		"atol":     decimal,
		"atoll":    decimal,
		"strtol":   toInteger(toSigned),
		"strtoll":  toInteger(toSigned),
		"strtoul":  toInteger(toUnsigned),
		"strtoull": toInteger(toUnsigned),
		"strtod":   func(c call) int { return fromDouble(toFloat(c, 64)) },
		"strtof":   func(c call) int { return fromFloat(float32(toFloat(c, 32))) },
		"atof": func(c call) int {
			x, _, _ := parseFloat(c.text(0), 64)
			return fromDouble(x)
		},
		"abs":   func(c call) int { return abs(c.int(0)) },
		"labs":  longAbs,
		"llabs": longAbs,
		"div": func(c call) int {
			quotient, remainder := divide(c, c.int(0), c.int(1))
			return int(uint32(quotient)) | remainder<<32
		},
		"ldiv": longDivide, "lldiv": longDivide,
		"ffs": func(c call) int {
			if c.mode(0) == 0 {
				return 0
			}
			return bits.TrailingZeros32(c.mode(0)) + 1
		},
	}
}
