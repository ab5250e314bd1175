package report

import (
	"cmp"
	"strconv"
	"strings"
)

// smartArt returns the labels of a diagram. How they are arranged is not read.
func (r *docxReader) smartArt(n *node) string {
	labels := paragraphsOf(r.part(n.link("dm")))
	if labels == nil {
		return r.notes.mark("diagram", "a SmartArt diagram")
	}
	return "[diagram] " + strings.Join(labels, "; ")
}

// paragraphsOf returns the text of each paragraph in a chart or a diagram.
func paragraphsOf(n *node) []string {
	var texts []string
	for _, p := range n.all("p") {
		var text strings.Builder
		for _, c := range p.children {
			if c.name == "br" {
				text.WriteString("\n")
			}
			text.WriteString(c.child("t").content())
		}
		if line := oneLine(text.String()); line != "" {
			texts = append(texts, line)
		}
	}
	return texts
}

// chart returns a chart's titles and, on a line for each series, the values that it plots.
func (r *docxReader) chart(n *node) string {
	part := r.part(n.link("id"))
	var titles, lines []string
	for _, title := range part.all("title") {
		titles = append(titles, paragraphsOf(title.child("tx"))...)
		if linked := title.find("v"); linked != nil {
			titles = append(titles, linked.content())
		}
	}
	for _, series := range part.all("ser") {
		if line := plotted(series); line != "" {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return r.notes.mark("chart", "a chart whose values cannot be found")
	}
	return strings.TrimSpace("[chart] "+strings.Join(titles, "; ")) + "\n" + strings.Join(lines, "\n")
}

// plotted writes a series as in "Width (mm): D1 = 815; D2 = 900".
func plotted(series *node) string {
	labels := map[string]string{}
	categories := cmp.Or(series.child("cat"), series.child("xVal"))
	for _, point := range categories.all("pt") {
		at := point.attr("idx")
		if len(labels[at]) < maxHeadingBytes {
			labels[at] = strings.TrimSpace(point.child("v").content() + " " + labels[at]) // Inner levels come first.
		}
	}
	values := cmp.Or(series.child("val"), series.child("yVal"))
	format := values.find("formatCode").content()
	var points []string
	for _, point := range values.all("pt") {
		value := chartValue(point.child("v").content(), format)
		if label := labels[point.attr("idx")]; label != "" {
			value = label + " = " + value
		}
		points = append(points, value)
		delete(labels, point.attr("idx"))
	}
	name := series.child("tx").find("v").content()
	if name == "" || points == nil {
		return strings.Join(points, "; ")
	}
	return name + ": " + strings.Join(points, "; ")
}

// chartValue writes a stored number, such as 4.4000000000000004, as a worksheet shows it.
func chartValue(stored, format string) string {
	const digits = 15
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case strings.HasSuffix(format, "%") && !strings.HasSuffix(format, `\%`):
		return strconv.FormatFloat(value*100, 'g', digits, 64) + "%"
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}
