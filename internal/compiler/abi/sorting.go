package abi

// Generated code decides most comparisons of strings by a culture, since a call into Go costs more than they do.
//
// A sort handle is the address of a word for each value of CompareOptions. That is zero, or the address of a word for each high
// byte of a UTF-16 code unit. That is zero, or the address of a [Summary] for each low byte. Go fills them as they are needed.
const (
	// SortOptions is the number of values of CompareOptions that bear on the order.
	SortOptions = 64
	// SummaryPage is the number of code units with one high byte.
	SummaryPage = 256
)

// A Summary is what a code unit gives at the primary level of a collation: flags, and above them its first weight.
type Summary uint64

// The flags.
const (
	// SummaryHasMore says that further weights follow the first.
	SummaryHasMore Summary = 1 << iota
	// SummaryContinues says that the text before the code unit may combine with it.
	SummaryContinues
	// SummaryNeedsBoundary says that the summary does not hold if the next code unit continues.
	SummaryNeedsBoundary
	// SummaryWeightless says that it has no weight that counts.
	SummaryWeightless
	// SummaryUnknown says that the summary may never hold.
	SummaryUnknown

	// SummaryWeightShift places the weight.
	SummaryWeightShift = 32
)

// Has reports whether any of some flags is set.
func (s Summary) Has(flags Summary) bool { return s&flags != 0 }

// Weight returns the first weight, or zero.
func (s Summary) Weight() uint32 { return uint32(s >> SummaryWeightShift) }
