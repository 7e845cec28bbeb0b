package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// A turn may take a record of two to four numbers of one size, such as a pixel or a point. Each field is then a stream whose elements
// are spaced. A step loads whole vectors, and picks a field's elements from them. It stores records only if every turn writes all fields.

const mostFields = 4

// spacing returns how many elements of its size a stream moves by.
func (st *stream) spacing() int { return int(st.step) / st.mem.Size() }

// findRecords groups the spaced streams that are stored to, each group in the order of its fields.
func (b *body) findRecords() {
	spaced := slices.DeleteFunc(b.memory.written(), (*stream).isDense)
	for _, first := range spaced {
		var record []*stream
		for field := range first.spacing() {
			index := slices.IndexFunc(spaced, func(st *stream) bool {
				lead, isKnown := knownLead(st, first)
				isAlike := st.step == first.step && st.mem.Size() == first.mem.Size() && st.mask.is(-1)
				return isAlike && isKnown && lead == int64(field*st.mem.Size())
			})
			if index >= 0 {
				record = append(record, spaced[index])
			}
		}
		if len(record) == first.spacing() {
			b.memory.records = append(b.memory.records, record)
		}
	}
	all := slices.Concat(b.memory.records...)
	if len(all) != len(spaced) || slices.ContainsFunc(spaced, func(st *stream) bool { return !slices.Contains(all, st) }) {
		refuse("it stores to some of the elements that it passes, and not to all")
	}
}

// fieldDistance returns how far one spaced stream is ahead of another, if they seem to be different fields of the same records.
func fieldDistance(st, other *stream) (lead int64, isField bool) {
	if st.step != other.step || st.step <= 0 || st.mem.Size() != other.mem.Size() {
		return 0, false
	}
	lead, isKnown := knownLead(st, other)
	return lead, isKnown && lead != 0 && lead%int64(st.mem.Size()) == 0 && max(lead, -lead) < st.step
}

// loadSpaced picks one part of a stream from as many vectors as it is spaced by. The last of those ends with the last element.
func (s *step) loadSpaced(st *stream, part int) *ir.Value {
	size := st.mem.Size()
	count := vectorSize / size
	picked := make([]*ir.Value, st.spacing())
	for i := range picked {
		first := min(i*count, (count-1)*(st.spacing()-1))
		source := s.loadBytes(st, (part*count*st.spacing()+first)*size, vectorSize)
		picked[i] = s.pick(source, size, func(lane int) (int, bool) { return lane*st.spacing() - first, lane*st.spacing()/count == i })
	}
	return s.b.combine(ir.OpVecOr, st.mem, false, picked)
}

// interleave returns the vectors that hold some records, as they lie in memory.
func (s *step) interleave(record []*stream) (vectors []*ir.Value) {
	mem := record[0].mem
	count := vectorSize / mem.Size()
	for index := range len(record) * mem.Size() / s.laneSize {
		picked := make([]*ir.Value, len(record))
		for field, st := range record {
			source := s.vector(st.value, mem.Size(), index/len(record))
			picked[field] = s.pick(source, mem.Size(), func(lane int) (int, bool) {
				at := index%len(record)*count + lane
				return at / len(record), at%len(record) == field
			})
		}
		vectors = append(vectors, s.b.combine(ir.OpVecOr, mem, false, picked))
	}
	return vectors
}

// pick returns a vector with some lanes from another, and zeros in the rest.
func (s *step) pick(source *ir.Value, size int, origin func(lane int) (from int, isTaken bool)) *ir.Value {
	indices := s.b.f.LaneConst(vectorType, size, func(lane int) int64 {
		if from, isTaken := origin(lane); isTaken {
			return int64(from)
		}
		return -1
	})
	return s.b.onLanes(ir.OpVecShuffle, ir.IntegerLane(size), false, source, indices)
}
