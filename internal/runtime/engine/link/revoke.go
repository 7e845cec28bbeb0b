package link

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// Revoke is Recall for code that may be final. Nothing lists the copies of such code's address, so it searches all virtual tables and
// caches for them. No managed thread may be running.
func (s *Entries) Revoke(entries []Entry) {
	replacements := map[mem.Addr]mem.Addr{}
	for _, e := range entries {
		replacements[e.Start()] = e.FunctionPointer()
		s.mu.Lock()
		e.data.isFinal = false
		s.mu.Unlock()
		s.Recall(e)
	}
	for class, table := range s.rt.Handles.MethodTables {
		for slot := range class.SlotCount() {
			place := table.Add(abi.MTVTable + mem.WordOffset(slot))
			if replacement, ok := replacements[place.LoadAddr()]; ok {
				place.Publish(replacement)
			}
		}
	}
	s.caches.replace(replacements)
}

func (s *Caches) replace(replacements map[mem.Addr]mem.Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.bySymbol {
		for i := range c.table.entries {
			_, value := c.table.entries[i].load()
			if replacement, ok := replacements[value]; ok {
				c.table.entries[i].value.Store(uintptr(replacement))
			}
		}
	}
}
