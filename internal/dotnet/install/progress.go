package install

import (
	"fmt"
	"io"
	"strings"
)

const (
	barWidth = 30
	megabyte = 1e6
)

// progressBar shows how much has been written to it. On a terminal it redraws one line; in a log it adds one for
// each tenth.
type progressBar struct {
	out     io.Writer
	animate bool
	// total is negative if the server did not say.
	total, done int64
	shownStep   int64
}

func (b *progressBar) Write(chunk []byte) (int, error) {
	b.done += int64(len(chunk))
	if step := b.step(); step != b.shownStep {
		b.shownStep = step
		b.draw()
	}
	return len(chunk), nil
}

// step changes whenever the bar is worth drawing again.
func (b *progressBar) step() int64 {
	steps := int64(10)
	if b.animate {
		steps = 200
	}
	if b.total <= 0 {
		const typicalSize = 250 * megabyte
		return b.done * steps / typicalSize
	}
	return b.done * steps / b.total
}

func (b *progressBar) draw() {
	line := fmt.Sprintf("%.1f MB", float64(b.done)/megabyte)
	if b.total > 0 {
		filled := strings.Repeat("#", int(b.done*barWidth/b.total))
		line = fmt.Sprintf("[%-*s] %3d%% of %.1f MB", barWidth, filled, b.done*100/b.total, float64(b.total)/megabyte)
	}
	if b.animate {
		_, _ = fmt.Fprint(b.out, "\r", line)
	} else {
		_, _ = fmt.Fprintln(b.out, line)
	}
}

// finish leaves the cursor on a fresh line.
func (b *progressBar) finish() {
	if b.animate && b.shownStep > 0 {
		_, _ = fmt.Fprintln(b.out)
	}
}
