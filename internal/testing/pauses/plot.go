package main

import (
	"fmt"
	"math"
)

// The plot has a column for each share, and a row for each power of ten of milliseconds.
const (
	left, top               = 70, 40
	columnWidth, rowHeight  = 100, 50
	leastPower, mostPower   = -3, 3
	right, bottom           = left + (len(shares)-1)*columnWidth, top + (mostPower-leastPower)*rowHeight
	width, height           = right + 70, bottom + 40
	gridColour, labelColour = "#ddd", "#333"
)

// colours can be told apart with the common kinds of colour blindness.
var colours = [...]string{"#0072b2", "#d55e00", "#009e73"}

func xOf(share int) int { return left + share*columnWidth }

func yOf(milliseconds float64) float64 { return top + (mostPower-math.Log10(milliseconds))*rowHeight }

// draw returns an SVG image.
func draw(all []*contestant) []byte {
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="%s">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%d" y="22">How long a batch of steps took, by the share of batches that took no longer</text>
`, width, height, labelColour, left)
	for power := leastPower; power <= mostPower; power++ {
		wait := math.Pow10(power)
		svg = fmt.Appendf(svg, `<path d="M%d %.0fH%d" stroke="%s"/>`, left, yOf(wait), right, gridColour)
		svg = fmt.Appendf(svg, `<text x="%d" y="%.0f" dy="4" text-anchor="end">%g ms</text>`+"\n", left-8, yOf(wait), wait)
	}
	for i, share := range shares {
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="middle">%s</text>`+"\n", xOf(i), bottom+22, share)
	}
	for i, c := range all {
		waits := c.median()
		svg = fmt.Appendf(svg, `<polyline fill="none" stroke="%s" stroke-width="2.5" points="`, colours[i])
		for share, wait := range waits {
			svg = fmt.Appendf(svg, "%d,%.1f ", xOf(share), yOf(wait))
		}
		end := yOf(waits[len(waits)-1])
		svg = fmt.Appendf(svg, `"/><text x="%d" y="%.0f" dy="4" fill="%s">%s</text>`+"\n", right+8, end, colours[i], c.name)
	}
	return append(svg, "</svg>\n"...)
}
