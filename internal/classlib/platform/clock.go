package platform

import (
	"fmt"
	"time"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// HasOwnClock reports whether the date and time are not the system's.
func (p *Process) HasOwnClock() bool { return p.Grants != nil && p.Grants.Now != nil }

// Now returns the date and time. It may let the collector run.
func (p *Process) Now(t *vm.Thread) (now time.Time) {
	if !p.HasOwnClock() {
		return time.Now()
	}
	t.Block(func() {
		defer p.Grants.EnterEmbedder()()
		p.Grants.askingTime.Lock()
		defer p.Grants.askingTime.Unlock()
		now = p.Grants.Now().UTC()
	})
	const firstYear, lastYear = 1, 9999
	if now.Year() < firstYear || now.Year() > lastYear {
		t.Exit(vm.Outcome{Status: vm.StatusFailed, Err: fmt.Errorf("Config.Now gave %v, which a DateTime cannot hold", now)})
	}
	return now
}
