package ilasm

import (
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/format/sourcemap"
)

// A statementCursor gives what [sourcemap.Map.At] does, in one pass over a method.
type statementCursor struct {
	ahead []metadata.SequencePoint
	place sourcemap.Place
}

func (p *bodyPrinter) statements(method metadata.Token) statementCursor {
	sources := p.options.Sources
	if sources == nil {
		return statementCursor{}
	}
	return statementCursor{sources.Points(p.module, method), sources.At(p.module, method, 0)}
}

// advance moves to an offset, and reports whether a statement starts there.
func (c *statementCursor) advance(offset int) (isStart bool) {
	for ; len(c.ahead) > 0 && c.ahead[0].Offset <= offset; c.ahead = c.ahead[1:] {
		if point := c.ahead[0]; point.Line != 0 {
			c.place = sourcemap.Place{File: point.File, Line: point.Line, EndLine: point.EndLine}
			isStart = true
		}
	}
	return isStart
}
