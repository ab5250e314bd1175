package pdf

import (
	"math"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// Limits on the work for one page. What lies past them is taken for art.
const (
	maxObjects   = 50_000
	maxFormDepth = 8
	maxSegments  = 2_000  // of one path
	maxPoints    = 20_000 // of all paths
)

// A transform maps the coordinates of a page or a form to the sheet's.
type transform func(x, y float32) point

type point struct{ x, y float32 }

func (t transform) box(left, top, right, bottom float32) box {
	return bounds([]point{t(left, top), t(right, top), t(left, bottom), t(right, bottom)})
}

func (p point) bounds() box { return box{p.x, p.y, p.x, p.y} }

// after returns the transform that applies m and then t.
func (t transform) after(m structs.FPDF_FS_MATRIX) transform {
	return func(x, y float32) point { return t(m.A*x+m.C*y+m.E, m.B*x+m.D*y+m.F) }
}

// An objectReader gathers the drawing of one page. An object that PDFium cannot
// describe is passed over, as it is when the page is shown.
type objectReader struct {
	*document
	found           drawing
	objects, points int
}

func (d *document) drawing(page requests.Page, v view, turns int) (drawing, error) {
	toSheet := transform(func(x, y float32) point {
		b := v.box(x, y, x, y).turned(turns)
		return point{b.left, b.top}
	})
	paper := box{0, 0, float32(v.width), float32(v.height)}.turned(turns)
	count, err := d.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return drawing{}, err
	}
	r := objectReader{document: d}
	for i := range min(count.Count, maxObjects) {
		object, err := d.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return drawing{}, err
		}
		r.read(object.PageObject, toSheet, paper, 0)
	}
	d.handles += r.objects + r.points
	r.found.join()
	return r.found, nil
}

// read adds an object, of which only the part within clip shows.
func (r *objectReader) read(object references.FPDF_PAGEOBJECT, t transform, clip box, depth int) {
	r.objects++
	kind, err := r.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil || kind.Type == enums.FPDF_PAGEOBJ_TEXT {
		return
	}
	b, err := r.lib.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object})
	if err != nil {
		return
	}
	at := t.box(b.Left, b.Top, b.Right, b.Bottom)
	const letter, large = 14, 72 // points
	if max(at.width(), at.height()) > large {
		clip = r.clipped(object, t, clip)
	}
	if !at.meets(clip) {
		return
	}
	at = at.within(clip)
	switch {
	case kind.Type == enums.FPDF_PAGEOBJ_FORM && depth < maxFormDepth && r.objects < maxObjects:
		r.readForm(object, t, clip, depth)
	case r.found.addRule(at):
	case max(at.width(), at.height()) < snap: // where two borders meet, or a dot
	case kind.Type == enums.FPDF_PAGEOBJ_PATH && max(at.width(), at.height()) > letter:
		r.readPath(object, t, at)
	default:
		r.found.art = append(r.found.art, art{box: at, picture: kind.Type == enums.FPDF_PAGEOBJ_IMAGE})
	}
}

func (r *objectReader) readForm(form references.FPDF_PAGEOBJECT, t transform, clip box, depth int) {
	matrix, err := r.lib.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: form})
	if err != nil {
		return
	}
	count, err := r.lib.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: form})
	if err != nil {
		return
	}
	t = t.after(matrix.Matrix)
	for i := 0; i < count.Count && r.objects < maxObjects; i++ {
		object, err := r.lib.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: form, Index: uint64(i)})
		if err == nil {
			r.read(object.PageObject, t, clip, depth+1)
		}
	}
}

// clipped narrows clip to the simple shapes that an object is clipped to, as a cropped picture is.
func (r *objectReader) clipped(object references.FPDF_PAGEOBJECT, t transform, clip box) box {
	r.points++
	found, err := r.lib.FPDFPageObj_GetClipPath(&requests.FPDFPageObj_GetClipPath{PageObject: object})
	if err != nil || r.points > maxPoints {
		return clip
	}
	paths, err := r.lib.FPDFClipPath_CountPaths(&requests.FPDFClipPath_CountPaths{ClipPath: found.ClipPath})
	if err != nil {
		return clip
	}
	for i := range min(paths.Count, maxFormDepth) {
		segments, err := r.lib.FPDFClipPath_CountPathSegments(&requests.FPDFClipPath_CountPathSegments{ClipPath: found.ClipPath, PathIndex: i})
		if err != nil || segments.Count > roundedBox {
			continue
		}
		var corners []point
		for j := range segments.Count {
			segment, err := r.lib.FPDFClipPath_GetPathSegment(&requests.FPDFClipPath_GetPathSegment{ClipPath: found.ClipPath, PathIndex: i, SegmentIndex: j})
			if err != nil {
				return clip
			}
			corners = append(corners, r.point(segment.PathSegment, t))
		}
		if len(corners) > 0 {
			clip = clip.within(bounds(corners))
		}
	}
	return clip
}

func (r *objectReader) point(segment references.FPDF_PATHSEGMENT, t transform) point {
	r.points++
	p, err := r.lib.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: segment})
	if err != nil {
		return t(0, 0)
	}
	return t(p.X, p.Y)
}

// readPath adds a path, whose visible part is at, as lines and shades, or else as art.
func (r *objectReader) readPath(path references.FPDF_PAGEOBJECT, t transform, at box) {
	outlines, rounded := r.outlines(path, t)
	if outlines == nil {
		r.found.art = append(r.found.art, art{box: at})
		return
	}
	mode, err := r.lib.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: path})
	if err != nil {
		return
	}
	for _, outline := range outlines {
		whole := bounds(outline)
		if !whole.meets(at) || r.found.addRule(whole.within(at)) {
			continue
		}
		if mode.FillMode != enums.FPDF_FILLMODE_NONE {
			r.addFill(path, whole.within(at))
		}
		if mode.Stroke && rounded {
			r.found.addFrame(whole.within(at))
		} else if mode.Stroke {
			for i := range outline[1:] {
				side := bounds(outline[i : i+2])
				if side.meets(at) && side.width()+side.height() > snap {
					r.found.addRule(side.within(at))
				}
			}
		}
	}
}

func (r *objectReader) addFill(path references.FPDF_PAGEOBJECT, at box) {
	found, err := r.lib.FPDFPageObj_GetFillColor(&requests.FPDFPageObj_GetFillColor{PageObject: path})
	if err != nil {
		return
	}
	c := found.FillColor
	isPaper := min(c.R, c.G, c.B) > 252 || c.A == 0
	if !isPaper {
		r.found.fills = append(r.found.fills, fill{at, c})
	}
}

// roundedBox is the most points that a rectangle with round corners takes.
const roundedBox = 36

// outlines returns the pieces of a path if all their sides run across or down the
// page, round corners aside. Otherwise it returns nil.
func (r *objectReader) outlines(path references.FPDF_PAGEOBJECT, t transform) (outlines [][]point, rounded bool) {
	count, err := r.lib.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: path})
	if err != nil || count.Count > maxSegments || r.points > maxPoints {
		return nil, false
	}
	matrix, err := r.lib.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: path})
	if err != nil {
		return nil, false
	}
	t = t.after(matrix.Matrix)
	var straight, curved float64
	for i := range count.Count {
		segment, err := r.lib.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: path, Index: i})
		if err != nil {
			return nil, false
		}
		kind, err := r.lib.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: segment.PathSegment})
		if err != nil {
			return nil, false
		}
		p := r.point(segment.PathSegment, t)
		if i == 0 || kind.Type == enums.FPDF_SEGMENT_MOVETO {
			outlines = append(outlines, []point{p})
			continue
		}
		from := last(last(outlines))
		dx, dy := abs(p.x-from.x), abs(p.y-from.y)
		length := math.Hypot(float64(dx), float64(dy))
		const cornerLength = 12 // points, of one piece of a corner
		switch {
		case kind.Type == enums.FPDF_SEGMENT_LINETO && min(dx, dy) < max(0.5, float32(length)/100):
			straight += length
		case kind.Type == enums.FPDF_SEGMENT_LINETO, length > cornerLength, count.Count > roundedBox:
			return nil, false
		default:
			curved += length
		}
		outlines[len(outlines)-1] = append(last(outlines), p)
	}
	if curved > straight/2 {
		return nil, false
	}
	return outlines, curved > 0
}
