package link

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
)

// A Site is all that the tables say about one return address. It is immutable.
type Site struct {
	PC   mem.Addr
	Code *Code
	// Places has the place in IL, and then those of the calls that it was inlined through.
	Places []code.Place
	// Handlers lists those that cover it, innermost first.
	Handlers []Handler
	Dead     code.DeadSet
	Usage    code.Usage
}

// A Handler is one of a function's, with its index.
type Handler struct {
	code.Handler
	Index code.HandlerIndex
}

// recentSites keeps the sites that were decoded last. An exception passes each several times, and tends to be thrown again.
type recentSites [1 << recentBits]atomic.Pointer[Site]

const recentBits = 10

func (r *recentSites) cellOf(pc mem.Addr) *atomic.Pointer[Site] {
	const spread = 0x9E3779B1
	return &r[uint32(pc)*spread>>(32-recentBits)]
}

func (r *recentSites) clear() {
	for i := range r {
		r[i].Store(nil)
	}
}

// SiteAt returns the site of the instruction before a return address, or nil if that lies in no code.
func (m *CodeMap) SiteAt(pc mem.Addr) *Site {
	cell := m.recent.cellOf(pc)
	if known := cell.Load(); known != nil && known.PC == pc {
		return known
	}
	c := m.Find(pc)
	if c == nil {
		return nil
	}
	site := decodeSite(c, pc)
	cell.Store(site)
	return site
}

func decodeSite(c *Code, pc mem.Addr) *Site {
	tables := c.Tables()
	row := tables.SiteAt(code.Offset(pc - c.Start() - 1))
	site := &Site{PC: pc, Code: c, Dead: row.Dead, Usage: tables.Usage()}
	for place := row.Place; place.Origin != code.NoOrigin; place = tables.CallerOf(place.Origin) {
		site.Places = append(site.Places, place)
	}
	for index := row.Handler; index != code.NoHandler; {
		h := tables.Handler(index)
		site.Handlers = append(site.Handlers, Handler{h, index})
		index = h.Next
	}
	return site
}
