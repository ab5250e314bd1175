package main

import (
	"bytes"
	"fmt"
	"math"
)

// draw returns a bar chart of each table's measures, two abreast. Scales are linear
// and end at the slowest Go runner; a longer bar is cut, and its label has the figure.
func draw(tables []table) []byte {
	const panel, label, bar, line = 450, 170, 200, 19
	var body bytes.Buffer
	panels, height := 0, 0
	for _, t := range tables {
		height = line*len(t.runners) + 44
		for _, m := range t.measures {
			fmt.Fprintf(&body, `<g transform="translate(%d %d)"><text y="24" x="12" font-weight="bold">%s: %s</text>`+"\n", panels%2*panel, panels/2*height, t.name, m.name)
			panels++
			scale := 0.0
			for i, r := range t.runners {
				if v := t.figure(m, i).median; v > scale && r.isGo() {
					scale = v
				}
			}
			for i, r := range t.runners {
				v, y, colour := t.figure(m, i).median, 34+i*line, "#a8b0ba"
				width, text := bar*v/scale, number(v)
				if r.dir == "tenon" {
					colour = "#1a63c6"
				}
				if math.IsNaN(v) {
					width, text = 0, "not run"
				} else if v > scale {
					width, text = bar, "▸ "+text
				}
				fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.1f" height="14" fill="%s"/><text x="%.1f" y="%[2]d">%[9]s</text>`+"\n",
					label-6, y+11, r.name, label, y, width, colour, label+width+5, text)
			}
			body.WriteString("</g>\n")
		}
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#1f2328">`+
		"\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", 2*panel, (panels+1)/2*height+10, &body)
}
