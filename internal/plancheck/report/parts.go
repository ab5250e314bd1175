package report

import "cmp"

// DefaultPartBytes is the default of [PartLimits.Bytes].
const DefaultPartBytes = 24_000

// PartLimits bounds a part of a report.
type PartLimits struct {
	Bytes int // of text, with 16 more for each passage's label; at least 2,016
	Scans int // scanned pages; 4 by default
}

// A Part is as much of a report as is reviewed at one time.
type Part struct {
	Number   int       // from 1
	Passages []Passage // consecutive, and never empty
	Scans    []int     // its scanned pages, which a model must see as images
}

// Parts divides the report so that each passage is in exactly one part.
// A part ends before a heading or a file if there is one in its second half.
func (d *Document) Parts(limits PartLimits) []Part {
	const label = 16
	maxBytes := max(cmp.Or(limits.Bytes, DefaultPartBytes), maxPassageBytes+label)
	maxScans := max(cmp.Or(limits.Scans, 4), 1)

	var parts []Part
	for rest := d.Passages; len(rest) > 0; {
		n, size, scans, atHeading := 0, 0, 0, 0
		for ; n < len(rest); n++ {
			p := rest[n]
			if size > maxBytes/2 && startsTopic(rest[n-1], p) {
				atHeading = n
			}
			if p.Kind == Scan {
				scans++
			}
			if size += len(p.Text) + label; size > maxBytes || scans > maxScans {
				n = cmp.Or(atHeading, n)
				break
			}
		}
		part := Part{Number: len(parts) + 1, Passages: rest[:n:n]}
		for _, p := range part.Passages {
			if p.Kind == Scan {
				part.Scans = append(part.Scans, p.Page)
			}
		}
		parts, rest = append(parts, part), rest[n:]
	}
	return parts
}

func startsTopic(before, p Passage) bool {
	return p.File != before.File || p.Kind == Heading && before.Kind != Heading
}
