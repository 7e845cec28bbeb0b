//go:build linux

package bridge

import (
	"fmt"
	"reflect"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A passing is how a Go type is given to a parameter.
type passing struct {
	goType reflect.Type
	cost   int
	// in is nil for what is only written. back, if not nil, converts to what the Go pointer points at, after the call.
	in, back *convert.Conversion
	// isInPlace says that the parameter gets Go's own memory, isBox that of a handle's object, and isCopy a temporary.
	isInPlace, isBox, isCopy bool
}

func (p *param) passingOf(find convert.Find, g reflect.Type) (*passing, error) {
	if last := p.last.Load(); last != nil && last.goType == g {
		return last, nil
	}
	way, err := p.findPassing(find, g)
	if err == nil {
		p.last.Store(way)
	}
	return way, err
}

func (p *param) findPassing(find convert.Find, g reflect.Type) (way *passing, err error) {
	way = &passing{goType: g, isCopy: p.isIndirect}
	variable, isWritten := p.variable, p.isWritten
	if variable.Kind() == types.Pointer && g.Kind() == reflect.Pointer && !p.isIndirect {
		variable = variable.Elem()
		isWritten = true
		way.isCopy = true
	}
	whole, err := find(convert.Pair{Go: g, Managed: variable})
	switch {
	case convert.IsSpan(variable) && g.Kind() == reflect.Slice && convert.IsSame(g.Elem(), convert.ElementOf(variable)) && !way.isCopy:
		way.isInPlace = true
		return way, nil
	case err == nil && p.isThis && way.isCopy && whole.IsHandle:
		way.isBox = true
		return way, nil
	case !isWritten || p.isThis && g.Kind() != reflect.Pointer:
		way.in = whole
		if err == nil {
			way.cost = whole.Cost
		}
		return way, err
	case g.Kind() != reflect.Pointer || err == nil && whole.IsHandle:
		return nil, fmt.Errorf(".NET gives a %s back through it, so it needs a pointer, not Go's %v", lookup.Spell(variable), g)
	}
	way.back, err = find(convert.Pair{Go: g.Elem(), Managed: variable, Direction: convert.ToGo})
	if err != nil {
		return nil, err
	}
	way.cost = way.back.Cost
	if p.isRead {
		way.in, err = find(convert.Pair{Go: g.Elem(), Managed: variable})
	}
	return way, err
}
