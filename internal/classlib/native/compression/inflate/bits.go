package inflate

// A bitReader takes bits from the input, lowest first. It keeps those that are left over for the next run.
type bitReader struct {
	// data is the input of one run, of which so many bytes have been read.
	data []byte
	read int
	// The low count bits of bits are the next of the stream. Those above are zero, or the ones that follow.
	bits  uint64
	count uint
	// isStarved is set when more bits were asked for than there are. All that have been read are then needed.
	isStarved bool
}

// fill leaves at least 56 bits, unless the input ends.
func (r *bitReader) fill() {
	const full = 56
	for ; r.count < full && r.read < len(r.data); r.read++ {
		r.bits |= uint64(r.data[r.read]) << r.count
		r.count += 8
	}
}

// giveBack returns the whole bytes that this run has read ahead.
func (r *bitReader) giveBack() {
	unused := min(int(r.count/8), r.read)
	r.read -= unused
	r.count -= 8 * uint(unused)
	r.bits &= 1<<r.count - 1
}

// has reports whether so many bits are there to take.
func (r *bitReader) has(count uint) bool {
	if r.count < count {
		r.fill()
	}
	r.isStarved = r.count < count
	return !r.isStarved
}

func (r *bitReader) take(count uint) int {
	value := r.bits & (1<<count - 1)
	r.bits >>= count
	r.count -= count
	return int(value)
}
