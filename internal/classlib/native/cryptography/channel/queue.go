package channel

import (
	"bytes"
	"slices"
	"sync"
)

// A Queue holds bytes on their way. Its zero value is empty, and it is safe for concurrent use.
type Queue struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

// Len returns how many bytes it holds.
func (q *Queue) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.buffer.Len()
}

// Add copies bytes to its end.
func (q *Queue) Add(data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.buffer.Write(data)
}

// Take moves as many bytes as fit from its start, and returns their number.
func (q *Queue) Take(to []byte) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return copy(to, q.buffer.Next(len(to)))
}

// Drain returns all that it holds, and leaves it empty.
func (q *Queue) Drain() (all []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	all = q.buffer.Bytes()
	q.buffer = bytes.Buffer{}
	return all
}

// Replace makes it hold some bytes, without copying them.
func (q *Queue) Replace(all []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.buffer = *bytes.NewBuffer(slices.Clip(all))
}

func (q *Queue) startsWith(first byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return bytes.HasPrefix(q.buffer.Bytes(), []byte{first})
}
