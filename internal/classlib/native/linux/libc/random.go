package libc

import (
	"encoding/binary"
	mathrand "math/rand/v2"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"

	"golang.org/x/sys/unix"
)

// generators give the same numbers for a seed as GNU's library does, since programs come to rely on them.
type generators struct {
	mu sync.Mutex
	// lagged holds the last 31 words of the sequence behind rand, in which each is the sum of the 3rd and the 31st before it.
	lagged   [31]uint32
	oldest   int
	isSeeded bool
	// linear is the state of drand48, which POSIX defines.
	linear uint64
}

func (g *generators) seed(seed uint32) {
	const multiplier, modulus, discarded = 16807, 1<<31 - 1, 310
	g.lagged[0] = max(seed, 1)
	g.oldest = 3
	g.isSeeded = true
	for i := 1; i < len(g.lagged); i++ {
		g.lagged[i] = uint32((multiplier*int64(int32(g.lagged[i-1]))%modulus + modulus) % modulus)
	}
	for range discarded {
		g.next()
	}
}

func (g *generators) next() int {
	if !g.isSeeded {
		g.seed(1)
	}
	word := &g.lagged[g.oldest]
	*word += g.lagged[(g.oldest+len(g.lagged)-3)%len(g.lagged)]
	g.oldest = (g.oldest + 1) % len(g.lagged)
	return int(*word >> 1)
}

func (g *generators) nextLinear() uint64 {
	g.linear = (g.linear*0x5DEECE66D + 0xB) & (1<<48 - 1)
	return g.linear
}

func (g *generators) functions() table {
	locked := func(do function) function {
		return func(c call) int {
			g.mu.Lock()
			defer g.mu.Unlock()
			return do(c)
		}
	}
	next := locked(func(call) int { return g.next() })
	seed := locked(func(c call) int {
		g.seed(c.mode(0))
		return 0
	})
	fill := func(c call) int {
		c.process.FillRandom(c.thread, c.pointer(0).Bytes(mem.Size(c.long(1))))
		return 0
	}
	return table{
		"rand": next, "random": next, "srand": seed, "srandom": seed,
		"srand48": locked(func(c call) int {
			g.linear = uint64(c.mode(0))<<16 | 0x330E
			return 0
		}),
		"drand48": locked(func(call) int { return fromDouble(float64(g.nextLinear()) / (1 << 48)) }),
		"lrand48": locked(func(call) int { return int(g.nextLinear() >> 17) }),

		"getrandom":      getRandom,
		"arc4random_buf": fill,
		"getentropy": func(c call) int {
			const most = 256
			if c.size(1) > most {
				return c.fail(unix.EIO)
			}
			return fill(c)
		},
		"arc4random":         func(c call) int { return int(mathrand.New(entropy{c}).Uint32()) },
		"arc4random_uniform": func(c call) int { return int(mathrand.New(entropy{c}).Uint32N(max(c.mode(0), 1))) },
	}
}

func getRandom(c call) int {
	if !c.process.HasOwnEntropy() || c.pointer(0) == 0 {
		return direct(unix.SYS_GETRANDOM)(c)
	}
	const most = 1 << 25 // The system too may give less than is asked for.
	size := mem.Size(min(c.size(1), most))
	c.process.FillRandom(c.thread, c.pointer(0).Bytes(size))
	return int(size)
}

// entropy is the runtime's, as a source for package math/rand.
type entropy struct{ call }

func (e entropy) Uint64() uint64 {
	var word [8]byte
	e.process.FillRandom(e.thread, word[:])
	return binary.LittleEndian.Uint64(word[:])
}
