package gc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A Space is one of the parts into which .NET divides its heap when it reports on it. The first are the generations.
type Space int

// The spaces after the generations.
const (
	LargeObjects Space = MaxGeneration + 1 + iota
	PinnedObjects
	SpaceCount
)

func spaceOf(header abi.Header, size mem.Size) Space {
	switch {
	case header&abi.HeaderImmovable != 0:
		return PinnedObjects
	case size >= LargeObjectSize:
		return LargeObjects
	}
	return Space(header&abi.HeaderGenerationMask) >> abi.HeaderGenerationShift
}

const oneGeneration = 1 << abi.HeaderGenerationShift

func canAge(header abi.Header) bool {
	return header&abi.HeaderGenerationMask < MaxGeneration*oneGeneration
}

// unusualHeader has the bits that are clear in nearly all new objects.
const unusualHeader = abi.HeaderGenerationMask | abi.HeaderImmovable

// age makes an object one generation older while the world is stopped, and returns its header.
func age(object mem.Addr) abi.Header {
	header := headerOf(object)
	if canAge(*header) {
		*header += oneGeneration
	}
	return *header
}

// makeOldest gives an old object the last generation while the program and other markers run, and returns its header.
//
//go:norace
func makeOldest(object mem.Addr) abi.Header {
	for {
		header := *headerOf(object)
		aged := header&^abi.HeaderGenerationMask | MaxGeneration*oneGeneration
		if aged == header || Header(object).CompareAndSwap(uint32(header), uint32(aged)) {
			return aged
		}
	}
}

// A Census gives the bytes of some objects by their space.
type Census [SpaceCount]mem.Size

// Total returns the size of them all.
func (c *Census) Total() (total mem.Size) {
	for _, size := range c {
		total += size
	}
	return total
}

func (c *Census) add(other *Census) {
	for part, size := range other {
		c[part] += size
	}
}
