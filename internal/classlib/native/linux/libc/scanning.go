package libc

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
)

func scanFunctions() table { return table{"sscanf": scan} }

var scanPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(\*?)(\d*)(hh|h|ll|[lqjzt]?)(\[\^?\]?[^\]]*\]|(?s).?)`)
})

// scan returns how many values it stored, or endOfFile if the input ended before the first.
func scan(c call) (stored int) {
	input := c.text(0)
	v := values{call: c.after(2)}
	for format := c.text(1); format != ""; {
		parts := scanPattern().FindStringSubmatch(format)
		if parts == nil || parts[4] == "%" {
			if parts != nil {
				input = strings.TrimLeft(input, spaces)
			}
			switch expected := format[:1]; {
			case strings.Contains(spaces, expected):
				input = strings.TrimLeft(input, spaces)
			case strings.HasPrefix(input, expected):
				input = input[1:]
			default:
				return scanResult(stored, input)
			}
			format = format[1+fromBool(parts != nil):]
			continue
		}
		format = format[len(parts[0]):]
		verb, to := parts[4], mem.Addr(0)
		if parts[1] == "" {
			to = mem.Addr(v.nextInteger())
		}
		if verb == "n" {
			storeInteger(to, sizeOf(parts[3]), len(c.chars(0))-len(input))
			continue
		}
		if verb != "c" && !strings.HasPrefix(verb, "[") {
			input = strings.TrimLeft(input, spaces)
		}
		width, err := strconv.Atoi(parts[2])
		if err != nil || width == 0 {
			width = len(input)
			if verb == "c" {
				width = 1
			}
		}
		used := scanField(c, input[:min(width, len(input))], verb, sizeOf(parts[3]), to)
		if used == 0 {
			return scanResult(stored, input)
		}
		input = input[used:]
		if to != 0 {
			stored++
		}
	}
	return stored
}

// scanResult is what sscanf returns when the rest of the input does not match.
func scanResult(stored int, rest string) int {
	if stored == 0 && rest == "" {
		return endOfFile
	}
	return stored
}

func storeInteger(to mem.Addr, size, value int) {
	for i := 0; i < size && to != 0; i++ {
		mem.Store(to.Add(mem.Offset(i)), byte(value>>(8*i)))
	}
}

// scanField returns how many bytes it used. It stores nothing at null.
func scanField(c call, input, verb string, size int, to mem.Addr) (used int) {
	if base, ok := map[string]int{"d": 10, "u": 10, "i": 0, "o": 8, "x": 16, "X": 16, "p": 16}[verb]; ok {
		n := parseInteger(input, base)
		limit := toUnsigned
		if verb == "d" || verb == "i" {
			limit = toSigned
		}
		if verb == "p" {
			size = mem.WordSize
		}
		if n.length > 0 {
			storeInteger(to, size, limit(c, n))
		}
		return n.length
	}
	switch {
	case verb == "c":
		if to != 0 {
			mem.Put(to, input)
		}
		return len(input)
	case verb == "s":
		used = span(input, func(b byte) bool { return strings.IndexByte(spaces, b) < 0 })
	case len(verb) > len("[]"):
		used = span(input, inSet(verb[1:len(verb)-1]))
	case verb != "" && strings.Contains("aefgAEFG", verb):
		x, length, _ := parseFloat(input, 8*size)
		bits := fromFloat(float32(x))
		if size == 8 {
			bits = fromDouble(x)
		}
		if length > 0 {
			storeInteger(to, size, bits)
		}
		return length
	default:
		panic(vm.Unsupported("the conversion %" + verb + " of sscanf"))
	}
	if to != 0 && used > 0 {
		put(to, input[:used])
	}
	return used
}

// inSet takes what lies between brackets.
func inSet(set string) func(byte) bool {
	set, isNegated := strings.CutPrefix(set, "^")
	return func(b byte) bool {
		for i := range len(set) {
			if set[i] == '-' && i > 0 && i+1 < len(set) {
				if set[i-1] <= b && b <= set[i+1] {
					return !isNegated
				}
			} else if set[i] == b {
				return !isNegated
			}
		}
		return isNegated
	}
}
