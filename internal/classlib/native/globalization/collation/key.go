package collation

import "slices"

// Bytes with a fixed meaning in a sort key.
const (
	keyEnd         = 0
	levelSeparator = 1
	// belowRun and aboveRun end a run of primary weights whose lead byte was written once.
	belowRun = 3
	aboveRun = 0xFF
)

// A runCode writes a run of the common weight as a byte that counts it: up from low if a lower weight follows, and down from
// high if a higher one does. A longer run starts with middle, once for each longest.
type runCode struct {
	common            uint16
	low, middle, high uint16
	longest           int
}

var (
	accentRuns      = runCode{common: commonWeight, low: 0x05, middle: 0x25, high: 0x45, longest: 0x21}
	lowerFirstCases = runCode{common: 13 << 8, low: 1, middle: 7, high: 13, longest: 7}
	upperFirstCases = runCode{common: 3 << 8, low: 3, middle: 3, high: 15, longest: 13}
	variantRuns     = [...]runCode{
		CaseUnordered: {common: commonWeight, low: 0x05, middle: 0x65, high: 0xC5, longest: 0x61},
		LowerFirst:    accentRuns,
		UpperFirst:    {common: 0xC500, low: 0x85, middle: 0xA5, high: 0xC5, longest: 0x21},
	}
)

// AppendKey appends the sort key of a text, whose bytes compare as the text does.
func (c *Collator) AppendKey(key []byte, text []uint16) []byte {
	w := newWorkspace()
	defer w.release()
	r := &w.left
	r.start(c, text, 0)
	key = c.appendPrimaries(key, r)
	for level := range minorLevels {
		if !c.compares(level) {
			continue
		}
		key = append(key, levelSeparator)
		weights := c.weights(level, r)
		switch level {
		case accentLevel:
			key = accentRuns.append(key, weights)
		case caseLevel:
			key = c.appendCaseLevel(key, weights)
		default:
			key = variantRuns[c.variantCaseOrder()].append(key, weights)
		}
	}
	return append(key, keyEnd)
}

func (c *Collator) appendPrimaries(key []byte, r *reader) []byte {
	// run is the lead byte that need not be repeated, or zero.
	var run byte
	for primary := r.nextPrimary(c); primary != 0; primary = r.nextPrimary(c) {
		isCompressible := c.tailoring.root.compressible[primary>>24]
		primary = c.reordering.apply(primary)
		if lead := byte(primary >> 24); lead != run || !isCompressible {
			if run != 0 && lead >= run {
				key = append(key, aboveRun)
			} else if run != 0 && primary != separatorPrimary {
				key = append(key, belowRun)
			}
			key = append(key, lead)
			run = 0
			if isCompressible {
				run = lead
			}
		}
		for rest := primary << 8; rest != 0; rest <<= 8 {
			key = append(key, byte(rest>>24))
		}
	}
	return key
}

func (code runCode) append(key []byte, weights []uint16) []byte {
	run := 0
	for _, weight := range weights {
		if weight == code.common {
			run++
			continue
		}
		key = code.appendRun(key, run, weight > code.common)
		run = 0
		key = append(key, byte(weight>>8))
		if byte(weight) != 0 {
			key = append(key, byte(weight))
		}
	}
	return code.appendRun(key, run, false)
}

func (code runCode) appendRun(key []byte, run int, isBeforeHigher bool) []byte {
	if run == 0 {
		return key
	}
	for ; run > code.longest; run -= code.longest {
		key = append(key, byte(code.middle))
	}
	if isBeforeHigher {
		return append(key, byte(int(code.high)-run+1))
	}
	return append(key, byte(int(code.low)+run-1))
}

// appendCaseLevel packs two weights in a byte. Text that is all lower case, and sorts first for that, needs none.
func (c *Collator) appendCaseLevel(key []byte, weights []uint16) []byte {
	code := upperFirstCases
	if c.CaseFirst != UpperFirst {
		code = lowerFirstCases
		if !slices.ContainsFunc(weights, func(weight uint16) bool { return weight != code.common }) {
			return key
		}
	}
	start := len(key)
	key = append(code.append(key, weights), 0)
	count := (len(key) - start) / 2
	for i := range count {
		key[start+i] = key[start+2*i]<<4 | key[start+2*i+1]
	}
	return key[:start+count]
}
