package main

import (
	"os"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for name, want := range map[string]string{
		"right":     "accepted",
		"overflows": "wrong answer in case 2",
		"spins":     "over MaxProcessorTime in case 1",
		"peeks":     `threw "System.IO.FileNotFoundException" in case 1`,
		"scribbles": "crashed in case 1",
	} {
		source, err := os.ReadFile("submissions/" + name + ".cs")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := judge(t.Context(), string(source)); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, want)
		}
	}
	if got, err := judge(t.Context(), "class"); got != "does not compile" {
		t.Errorf("got %q and %v", got, err)
	}
}
