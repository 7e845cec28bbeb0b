package loader

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

func TestARequestedAssemblyIsLeftToItsThread(t *testing.T) {
	var s announcements
	first := new(vm.Thread)
	second := new(vm.Thread)
	wantTaken := func(by *vm.Thread, newest types.AssemblyID, want ...types.AssemblyID) {
		t.Helper()
		var got []types.AssemblyID
		for id, ok := s.next(by, newest); ok; id, ok = s.next(by, newest) {
			got = append(got, id)
		}
		if !slices.Equal(got, want) {
			t.Errorf("took %v, want %v", got, want)
		}
	}
	releaseFirst := s.holdBack(first, 1)
	wantTaken(second, 2, 1)
	wantTaken(first, 2, 2)

	// Each holds the other back, so one takes its own out of turn.
	releaseSecond := s.holdBack(second, 2)
	wantTaken(first, 4)
	if !s.take(4) || s.take(4) || s.take(2) {
		t.Error("an assembly is to be taken once")
	}
	releaseFirst()
	wantTaken(second, 5, 3, 5)
	releaseSecond()
	wantTaken(first, 6, 6)
}
