package collation

// numericLead starts the weights of numbers, which come before those of the digits.
const numericLead = 0x10 << 24

// appendNumber appends elements that sort as a run of decimal digits does by its value.
func appendNumber(to []Element, digits []uint8) []Element {
	const longest = 254
	for len(digits) > 0 {
		for len(digits) > 1 && digits[0] == 0 {
			digits = digits[1:]
		}
		part := digits[:min(len(digits), longest)]
		digits = digits[len(part):]
		if primary, ok := smallNumber(part); ok {
			to = append(to, PlainElement(primary))
		} else {
			to = appendLargeNumber(to, part)
		}
	}
	return to
}

// The second byte of a number's weight says how long the weight is. These many values are for each length.
const (
	twoByteNumbers   = 74
	threeByteNumbers = 40
	fourByteNumbers  = 16
)

func smallNumber(digits []uint8) (primary uint32, ok bool) {
	const longest = 7
	if len(digits) > longest {
		return 0, false
	}
	var value uint32
	for _, digit := range digits {
		value = value*10 + uint32(digit)
	}
	second, scale := uint32(firstByte), uint32(1)
	for extra, count := range [...]uint32{twoByteNumbers, threeByteNumbers, fourByteNumbers} {
		if value < count*scale {
			primary = numericLead | (second+value/scale)<<16
			for i := range extra {
				scale /= byteValues
				primary |= (firstByte + value/scale%byteValues) << (8 - 8*i)
			}
			return primary, true
		}
		value -= count * scale
		second += count
		scale *= byteValues
	}
	return 0, false
}

// appendLargeNumber writes the count of pairs of digits, and then a byte for each pair but the zeros at the end. The last
// byte is one less than it would be further in, so that a shorter number sorts first.
func appendLargeNumber(to []Element, digits []uint8) []Element {
	const fewestPairs, firstPair = 4, 11
	pairs := (len(digits) + 1) / 2
	bytes := []byte{byte(firstByte + twoByteNumbers + threeByteNumbers + fourByteNumbers + pairs - fewestPairs)}
	for end := 2 - len(digits)%2; end <= len(digits); end += 2 {
		pair := digits[end-1]
		if end > 1 {
			pair += 10 * digits[end-2]
		}
		bytes = append(bytes, firstPair+2*pair)
	}
	for bytes[len(bytes)-1] == firstPair {
		bytes = bytes[:len(bytes)-1]
	}
	bytes[len(bytes)-1]--
	for len(bytes) > 0 {
		var three [3]byte
		bytes = bytes[copy(three[:], bytes):]
		to = append(to, PlainElement(numericLead|uint32(three[0])<<16|uint32(three[1])<<8|uint32(three[2])))
	}
	return to
}
