package pdf

import "github.com/klippa-app/go-pdfium/requests"

// A view maps a page's own coordinates to the page as displayed, which may be
// cropped and rotated.
type view struct {
	width, height          float64
	xx, xy, yx, yy, x0, y0 float64
}

func (v view) box(left, top, right, bottom float32) box {
	corner := func(x, y float64) box {
		px, py := float32(v.xx*x+v.xy*y+v.x0), float32(v.yx*x+v.yy*y+v.y0)
		return box{px, py, px, py}
	}
	return corner(float64(left), float64(top)).union(corner(float64(right), float64(bottom)))
}

func (d *document) view(page requests.Page) (view, error) {
	size, err := d.lib.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: d.ref, Index: page.ByIndex.Index})
	if err != nil {
		return view{}, err
	}
	// PDFium maps only to whole pixels, so ask about distant points on a fine grid.
	const grid, far = 100, 1000
	var x, y [3]float64
	for i, point := range [3][2]float64{{0, 0}, {far, 0}, {0, far}} {
		at, err := d.lib.FPDF_PageToDevice(&requests.FPDF_PageToDevice{
			Page: page, SizeX: int(size.Width * grid), SizeY: int(size.Height * grid), PageX: point[0], PageY: point[1],
		})
		if err != nil {
			return view{}, err
		}
		x[i], y[i] = float64(at.DeviceX)/grid, float64(at.DeviceY)/grid
	}
	return view{
		width: size.Width, height: size.Height, x0: x[0], y0: y[0],
		xx: (x[1] - x[0]) / far, xy: (x[2] - x[0]) / far,
		yx: (y[1] - y[0]) / far, yy: (y[2] - y[0]) / far,
	}, nil
}
