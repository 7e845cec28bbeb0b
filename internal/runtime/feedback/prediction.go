package feedback

import (
	"hash/crc32"
	"slices"

	"github.com/vitro/vitro/internal/typesys/types"
)

// A Prediction says how an instruction went in the profile that some code was optimized for.
type Prediction struct {
	Method *types.Method
	Offset int32
	// Shares leaves out the rare outcomes.
	Shares []Share
}

// A Share is how often an instruction had one outcome.
type Share struct {
	Outcome Outcome
	Percent uint8
}

// An Outcome is the index of a counter, or a hash of a sample's name. So a prediction needs no type to be loaded.
type Outcome uint32

// The limits are far apart, so that chance does not have code optimized again. They are percentages.
const (
	rareWay, commonWay       = 2, 33
	rareSample, commonSample = 13, 60
)

// Predict returns what a probe of a method says of the next run. It fails if the probe has seen too little.
func (p *Probe) Predict(m *types.Method) (_ Prediction, ok bool) {
	if p.weight() < enough {
		return Prediction{}, false
	}
	return Prediction{m, p.Offset, p.shares(rareWay, rareSample)}, true
}

// shares returns the outcomes that have at least some percentage.
func (p *Probe) shares(leastOfWay, leastOfSample int) (all []Share) {
	total := p.weight()
	for way, count := range p.Counts {
		if percent := 100 * int(count) / total; percent >= leastOfWay {
			all = append(all, Share{Outcome(way), uint8(percent)})
		}
	}
	for i, sample := range p.Samples {
		if sample == nil || slices.Index(p.Samples, sample) < i {
			continue
		}
		count := 0
		for _, other := range p.Samples[i:] {
			if other == sample {
				count++
			}
		}
		if percent := 100 * count / total; percent >= leastOfSample {
			all = append(all, Share{Outcome(crc32.ChecksumIEEE([]byte(sample.String()))), uint8(percent)})
		}
	}
	return all
}

// Contradicts reports whether a profile of the prediction's method calls for other code.
func (p Profile) Contradicts(prediction Prediction) bool {
	probe := p.At(prediction.Offset)
	if probe == nil || probe.weight() < enough {
		return false
	}
	for _, common := range probe.shares(commonWay, commonSample) {
		if !slices.ContainsFunc(prediction.Shares, func(s Share) bool { return s.Outcome == common.Outcome }) {
			return true
		}
	}
	return slices.ContainsFunc(prediction.Shares, probe.hasLost)
}

// hasLost reports whether a way that was often taken now hardly ever is, as the exit of a loop that has become long.
func (p *Probe) hasLost(s Share) bool {
	const often, leastCounts, hardlyEver = 12, 2000, 200
	total := p.weight()
	return s.Percent >= often && total >= leastCounts && int(s.Outcome) < len(p.Counts) && int(p.Counts[s.Outcome]) < total/hardlyEver
}
