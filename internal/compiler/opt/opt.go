package opt

import "github.com/vitro/vitro/internal/compiler/ir"

type PassSet uint32
type Optimizer struct{}
type Options struct {
	Oracle   any
	Disabled PassSet
	After    func(string, *ir.Func)
}

func (o *Optimizer) Run(f *ir.Func, op Options) {}
func Optional() []string                        { return nil }
func ParsePasses([]string) (PassSet, error)     { return 0, nil }
