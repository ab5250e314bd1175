package report

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A drawing is what has been found in one picture, shape, group or object.
type drawing struct {
	alt      string // not yet given to a picture
	texts    []string
	pictures int
	shapes   bool // it has a shape with no picture and no text
}

// drawing returns the text that stands for a drawing, and notes its pictures as figures.
func (r *docxReader) drawing(n *node) string {
	about := cmp.Or(n.child("inline", "docPr"), n.child("anchor", "docPr"))
	if isTrue(about.attr("hidden")) {
		r.notes.hidden = true
		return ""
	}
	if control := n.child("control"); control != nil {
		return " " + r.activeX(control) + " "
	}
	d := drawing{alt: altText(about.attr("title"), about.attr("descr"))}
	if n.child("OLEObject") != nil || n.child("objectEmbed") != nil || n.child("objectLink") != nil {
		r.embeddedObject(n, &d)
	} else {
		r.search(n, &d)
	}
	// A header's logo, or a line that the writer calls decoration, says nothing.
	decoration := r.margin || isTrue(about.find("decorative").attr("val")) || n.child("rect").attr("hr") == "t"
	if !decoration && (d.shapes || d.texts == nil && d.pictures == 0) {
		d.texts = append(d.texts, r.notes.mark("shape", "a drawn shape, which has no picture to show"))
	}
	if !r.margin {
		d.texts = append(d.texts, d.alt)
	}
	text := strings.TrimSpace(strings.Join(d.texts, " "))

	// What floats beside a sentence must not cut it in two.
	if n.child("anchor") != nil || slices.ContainsFunc(n.children, isPositioned) {
		if text != "" {
			r.floating = append(r.floating, text)
		}
		return ""
	}
	if d.pictures > 0 {
		text = strings.TrimSpace(pictureMark + " " + text)
	}
	if text == "" {
		return ""
	}
	return " " + text + " "
}

func isPositioned(shape *node) bool {
	return strings.Contains(shape.attr("style"), "position:absolute")
}

// guessedAlt matches the notice that Word puts on an alt text that it wrote itself.
var guessedAlt = regexp.MustCompile(`(?i)automatically generated|AI-generated content|générée automatiquement|généré par l.IA`)

// altText returns the writer's own description of a drawing.
func altText(title, description string) string {
	if guessedAlt.MatchString(description) || description == title {
		description = ""
	}
	return oneLine(title + "\n" + description)
}

var vmlShapes = strings.Fields("shape rect roundrect oval line polyline arc curve image")

// search looks through a drawing, in DrawingML or the older VML, for what can be read.
func (r *docxReader) search(parent *node, d *drawing) {
	for _, n := range parent.children {
		switch {
		case n.name == "blipFill":
			blip := n.find("blip")
			r.picture(cmp.Or(blip.link("embed"), blip.link("link")), cropped(n.child("srcRect")), d)
		case n.name == "imagedata" && cmp.Or(n.link("id"), n.link("href")) != "":
			r.picture(cmp.Or(n.link("id"), n.link("href")), pdf.Rect{}, d)
		case n.name == "txbxContent" || n.name == "txBody":
			d.add(r.inline(n))
		case n.name == "textpath": // WordArt
			d.add(n.attr("string"))
		case n.name == "chart":
			d.add(r.chart(n))
		case n.name == "relIds":
			d.add(r.smartArt(n))
		case n.name == "contentPart":
			d.add(r.element(n))
		case n.name == "AlternateContent" && chosen(n) != nil:
			r.search(chosen(n), d)
		case n.name == "wsp" || n.name == "sp" || slices.Contains(vmlShapes, n.name):
			found := len(d.texts) + d.pictures
			d.alt = cmp.Or(d.alt, altText("", n.attr("alt")))
			r.search(n, d)
			d.shapes = d.shapes || len(d.texts)+d.pictures == found && n.find("txbxContent") == nil
		case n.name != "shapetype" && n.name != "wrapPolygon":
			r.search(n, d)
		}
	}
}

func (d *drawing) add(text string) {
	if text = strings.TrimSpace(text); text != "" {
		d.texts = append(d.texts, text)
	}
}

// picture notes a picture as a figure, or marks it if it cannot be drawn.
func (r *docxReader) picture(id string, area pdf.Rect, d *drawing) {
	if r.margin {
		return
	}
	if r.inserted {
		d.add(r.notes.mark("picture", "a picture in an inserted document"))
		return
	}
	link := r.links[id]
	if err := r.checkLink(link); err != nil {
		d.add(r.notes.markPicture(d.alt, err))
	} else {
		r.figures = append(r.figures, Passage{Kind: Figure, Text: d.alt, Picture: link.target, Area: area})
		d.pictures++
	}
	d.alt = ""
}

// checkLink says why the picture that a relationship leads to cannot be drawn.
func (r *docxReader) checkLink(link relationship) error {
	if link.external {
		return errPictureLinked
	}
	if err, known := r.pictures[link.target]; known {
		return err
	}
	f, err := r.archive.Open(link.target)
	if err != nil {
		return errPictureDamaged
	}
	defer func() { _ = f.Close() }() // only read
	r.pictures[link.target] = checkPicture(f)
	return r.pictures[link.target]
}

// cropped returns the part of a picture that the page shows, or no area if that is all of it.
func cropped(margins *node) pdf.Rect {
	margin := func(side string) float64 {
		n, _ := strconv.Atoi(margins.attr(side)) // An absent margin is 0.
		return min(max(float64(n)/100_000, 0), 1)
	}
	left, top := margin("l"), margin("t")
	area := pdf.Rect{X: left, Y: top, W: 1 - left - margin("r"), H: 1 - top - margin("b")}
	if area == pdf.WholePage || area.W <= 0 || area.H <= 0 {
		return pdf.Rect{}
	}
	return area
}

// embeddedObject marks another program's object, such as a worksheet, and keeps
// the picture that the page shows of it if that can be drawn.
func (r *docxReader) embeddedObject(n *node, d *drawing) {
	d.add(r.notes.mark("embedded object", "another program's object, such as a worksheet or an old equation"))
	id := cmp.Or(n.find("imagedata").link("id"), n.find("blip").link("embed"))
	if r.checkLink(r.links[id]) == nil {
		r.picture(id, pdf.Rect{}, d)
	}
}

// activeX returns the value of an ActiveX control that stores it as XML. Most
// store it in a binary form.
func (r *docxReader) activeX(control *node) string {
	part := r.part(control.link("id"))
	properties := map[string]string{}
	for _, p := range part.all("ocxPr") {
		properties[p.attr("name")] = p.attr("value")
	}
	value, stored := properties["Value"]
	class, _, _ := strings.Cut(strings.ToUpper(part.attr("classid")), "-")
	switch {
	case !stored:
		return r.notes.mark("control", "an ActiveX control, which may hold a tick or a value")
	case slices.Contains(switchClasses, class):
		return checkBox(value == "1" || value == "-1") + " " + properties["Caption"]
	}
	return cmp.Or(value, notFilledIn)
}

// switchClasses start the class ids of a check box, an option button and a toggle button.
var switchClasses = []string{"{8BD21D40", "{8BD21D50", "{8BD21D60"}

// part returns the XML that a relationship leads to, or nil.
func (r *docxReader) part(id string) *node {
	link := r.links[id]
	if link.external {
		return nil
	}
	return r.archive.tree(r.ctx, link.target, holdsText)
}
