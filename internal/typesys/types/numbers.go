package types

import "sync/atomic"

// A NumberTable is a sparse, growing array of numbers, most of which are zero. It is read without a lock, and holds no pointer for
// Go's collector to follow. Its zero value is ready.
type NumberTable[Index, Value ~uint32] struct{ rows table[numberRow] }

const numberRowSize = 64

type numberRow [numberRowSize]atomic.Uint32

// Get returns the number at an index.
func (t *NumberTable[Index, Value]) Get(index Index) Value {
	row := t.rows.get(uint32(index) / numberRowSize)
	if row == nil {
		return 0
	}
	return Value(row[index%numberRowSize].Load())
}

// Set stores a number.
func (t *NumberTable[Index, Value]) Set(index Index, v Value) {
	row := t.rows.get(uint32(index) / numberRowSize)
	if row == nil {
		row = t.rows.put(uint32(index)/numberRowSize, new(numberRow))
	}
	row[index%numberRowSize].Store(uint32(v))
}

// All yields the numbers that are not zero, by index.
func (t *NumberTable[Index, Value]) All(yield func(Index, Value) bool) {
	for n := range t.rows.limit() {
		row := t.rows.get(n)
		for i := uint32(0); row != nil && i < numberRowSize; i++ {
			if v := row[i].Load(); v != 0 && !yield(Index(n*numberRowSize+i), Value(v)) {
				return
			}
		}
	}
}

// DeleteFunc zeroes the numbers that a function picks. It must not run at the same time as a Set.
func (t *NumberTable[Index, Value]) DeleteFunc(doomed func(Value) bool) {
	t.rows.deleteAt(func(n uint32) (isEmpty bool) {
		row := t.rows.get(n)
		isEmpty = true
		for i := range row {
			if v := row[i].Load(); v != 0 && doomed(Value(v)) {
				row[i].Store(0)
			}
			isEmpty = isEmpty && row[i].Load() == 0
		}
		return isEmpty
	})
}
