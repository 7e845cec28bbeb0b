package gc

// sweepSlice is how many blocks are swept under one hold of the lock.
const sweepSlice = 128

// sweepSome frees what is dead in so many more blocks.
func (h *Heap) sweepSome(count int) {
	for ; count > 0 && h.cycle.cursor > 0; count-- {
		h.cycle.cursor--
		h.sweepBlock(h.cycle.cursor)
	}
	h.noteShrinking()
	if h.cycle.cursor > 0 {
		return
	}
	h.cycle.isBehind.Store(false)
	h.recordSweep()
	if len(h.pool.candidates) > 0 {
		h.setPhase(compacting)
	} else {
		h.beginTrimming()
	}
}

func (h *Heap) finishSweep() {
	if h.phase() == sweeping {
		h.sweepSome(int(h.cycle.cursor))
	}
}

func (h *Heap) sweepBlock(b blockIndex) {
	s := &h.space
	state := s.states[b]
	if state == free || s.isSwept(b) {
		return
	}
	s.blocks[b].swept = s.markings
	if state.isLarge() {
		h.sweepLargeBlock(b)
		return
	}
	starts := s.starts.ofBlock(s.startOf(b))
	white := s.white.ofBlock(s.startOf(b))
	for i := range starts {
		starts[i] &^= white[i]
		white[i] = starts[i]
	}
	s.blocks[b].keepsPins = s.blocks[b].sawPin
	s.blocks[b].sawPin = false
	used := s.sweepLines(b)
	if h.config.IsVerifying() {
		h.poisonFreeLines(b)
	}
	switch {
	case used == 0:
		h.release(b)
	case state == old:
		h.listByUse(b, used)
	}
}

// sweepLargeBlock frees the dead objects that start in a block.
func (h *Heap) sweepLargeBlock(b blockIndex) {
	s := &h.space
	for object := range s.largeObjectsOf(b) {
		if s.white.has(object) {
			s.white.unset(object)
			s.starts.unset(object)
			h.freeLarge(object)
		} else if s.starts.has(object) {
			s.white.set(object)
		}
	}
}

// sweepYoung frees the blocks that a collection has emptied, and makes the others old.
func (h *Heap) sweepYoung() {
	s := &h.space
	for _, b := range h.young {
		clear(s.cardsOf(b))
		if s.states[b] != pinned {
			h.release(b)
			continue
		}
		s.states[b] = old
		s.whiten(s.regionOf(b))
		h.listByUse(b, s.usedLines(b))
	}
	h.young = h.young[:0]
	h.sweepYoungLarge()
}
