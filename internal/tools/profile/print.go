package profile

import (
	"fmt"
	"strconv"
	"time"

	"github.com/vitro/vitro/internal/tools/listing"
)

// grouped writes a number with commas.
func grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Format spells an amount exactly, or for time to the millisecond.
func (u Unit) Format(amount int64) string {
	if u == Bytes {
		return grouped(amount) + " B"
	}
	return grouped(time.Duration(amount).Round(time.Millisecond).Milliseconds()) + " ms"
}

// Tables lists the first rows of each of the report's parts.
func (r Report) Tables(most int) (lines listing.Listing) {
	counted := map[Unit]string{Bytes: "objects", Nanoseconds: "samples"}[r.Unit]
	lines.Printf("vitro: %s in %s %s, over %.2f s", r.Unit.Format(r.Total.Amount), grouped(r.Total.Count), counted, r.Seconds)
	table := func(title string, rows []Row, most int) {
		if len(rows) == 0 {
			return
		}
		const format = "%17s %13s %17s %13s  %s"
		lines = append(lines, listing.Line{}, listing.Line{Text: fmt.Sprintf(format, "self", counted, "total", counted, title), Kind: listing.Source})
		for _, row := range rows[:min(len(rows), most)] {
			lines = append(lines, listing.Line{Kind: listing.Plain, Text: fmt.Sprintf(format,
				r.Unit.Format(row.Self.Amount), grouped(row.Self.Count), r.Unit.Format(row.Total.Amount), grouped(row.Total.Count), row.Name)})
		}
		if len(rows) > most {
			lines = append(lines, listing.Line{Text: fmt.Sprintf("%63s  and %d more", "", len(rows)-most), Kind: listing.Plain})
		}
	}
	table("method", r.Methods, most)
	table("line", r.Lines, most)
	table("type", r.Types, most)
	table("asked about", r.Asked, len(r.Asked))
	lines[0].Kind = listing.Plain
	return lines
}
