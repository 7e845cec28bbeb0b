package profile

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/vitro/vitro/internal/tools/listing"
)

// Grouped writes a number with commas.
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Format spells an amount exactly, or for time to the millisecond.
func (u Unit) Format(amount int64) string {
	if u == Bytes {
		return Grouped(amount) + " B"
	}
	return Grouped(time.Duration(amount).Round(time.Millisecond).Milliseconds()) + " ms"
}

// counted names what a profile's counts are of.
func (u Unit) counted() string {
	if u == Bytes {
		return "objects"
	}
	return "samples"
}

// Tables lists the first rows of each of the report's parts.
func (r Report) Tables(most int) listing.Listing {
	amount := r.Unit.Format(r.Total.Amount)
	summary := fmt.Sprintf("vitro: %s in %s %s, over %.2f s", amount, Grouped(r.Total.Count), r.Unit.counted(), r.Seconds)
	return slices.Concat(
		listing.Listing{{Text: summary, Kind: listing.Plain}},
		table("method", r.Unit, r.Methods, most),
		table("line", r.Unit, r.Lines, most),
		table("type", r.Unit, r.Types, most),
		table("asked about", r.Unit, r.Asked, len(r.Asked)))
}

func table(title string, unit Unit, rows []Row, most int) listing.Listing {
	if len(rows) == 0 {
		return nil
	}
	const columns = "%17s %13s "
	heading := fmt.Sprintf(columns+columns+" %s", "self", unit.counted(), "total", unit.counted(), title)
	lines := listing.Listing{{}, {Text: heading, Kind: listing.Source}}
	cells := func(c Cost) string { return fmt.Sprintf(columns, unit.Format(c.Amount), Grouped(c.Count)) }
	for _, row := range rows[:min(len(rows), most)] {
		lines = append(lines, listing.Line{Text: cells(row.Self) + cells(row.Total) + " " + row.Name, Kind: listing.Plain})
	}
	if len(rows) > most {
		lines = append(lines, listing.Line{Text: fmt.Sprintf("%63s  and %d more", "", len(rows)-most), Kind: listing.Plain})
	}
	return lines
}
