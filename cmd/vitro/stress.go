package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// A stressFlag is the value of --gc-stress.
type stressFlag struct {
	text string
	// interval is the most allocations between two collections, or zero.
	interval     int
	isConcurrent bool
}

func (f *stressFlag) Set(text string) error {
	const concurrent, intervalBits = "concurrent", 31
	*f = stressFlag{text: text, isConcurrent: strings.HasPrefix(text, concurrent)}
	if text == concurrent {
		return nil
	}
	interval, err := strconv.ParseUint(strings.TrimPrefix(text, concurrent+":"), 0, intervalBits)
	if err != nil {
		return errors.New("want a number of allocations, concurrent, or concurrent:NUMBER")
	}
	f.interval = int(interval)
	return nil
}

func (f *stressFlag) String() string { return f.text }

func (f *stressFlag) Type() string { return "stress" }

// flag returns the argument that gives another process the same value.
func (f *stressFlag) flag() string { return "--gc-stress=" + cmp.Or(f.text, "0") }
