package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A printed is a section as it stands in its code's PDF.
type printed struct {
	Pages     string // such as "pages 4 to 6"
	Clippings []clipping
	More      *clipping // the first of those that are left out
}

// A clipping is a region, with its address on the whole page and that of its image.
type clipping struct {
	codes.Region
	Link  string
	Image picture
}

// Name says what the clipping shows.
func (c clipping) Name() string { return cmp.Or(c.Label, capital(c.Kind)) }

// printedOf returns nil for a section that is not from a PDF.
func printedOf(section codes.Section) *printed {
	const (
		most   = 12    // a chapter is better read page by page
		margin = 0.006 // of the page, so that no letter is cut
		// An image takes this room until it has loaded, and is never wider.
		pageWidth, pageHeight = 900, 1270
	)
	if len(section.Regions) == 0 {
		return nil
	}
	p := &printed{Pages: section.Pages()}
	for _, region := range section.Regions {
		area := codes.Padded(region.Rect, margin)
		path := fmt.Sprintf("/codes/%s/pages/%d", section.PDF, region.Page)
		query := fmt.Sprintf("?area="+areaFormat, area.X, area.Y, area.W, area.H)
		c := clipping{region, path + query, picture{path + "/image" + query, int(area.W * pageWidth), int(area.H * pageHeight)}}
		if len(p.Clippings) == most {
			p.More = &c
			break
		}
		p.Clippings = append(p.Clippings, c)
	}
	return p
}

const areaFormat = "%g,%g,%g,%g"

// areaOf returns the area of a page that a request names, or the whole page.
func areaOf(r *http.Request) (pdf.Rect, error) {
	area := pdf.WholePage
	if text := r.FormValue("area"); text != "" {
		if _, err := fmt.Sscanf(text, areaFormat, &area.X, &area.Y, &area.W, &area.H); err != nil {
			return area, statusError{http.StatusBadRequest, errors.New("the area must be four fractions of the page, as in 0.1,0.2,0.4,0.3")}
		}
	}
	return area, nil
}

func (s *Server) codeImage(w http.ResponseWriter, r *http.Request) error {
	area, err := areaOf(r)
	if err != nil {
		return err
	}
	page, _ := strconv.Atoi(r.PathValue("page")) // there is no page 0
	image, err := s.svc.Library().Draw(r.Context(), r.PathValue("file"), page, area)
	if err != nil {
		return err
	}
	return sendImage(w, image)
}

// A leaf is one page of a code's PDF.
type leaf struct {
	codes.Code
	Page, Previous, Next int       // 0 where there is none
	Area                 *pdf.Rect // to outline
}

func (s *Server) codePage(w http.ResponseWriter, r *http.Request) error {
	all, err := s.svc.Library().List(r.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(c codes.Code) bool { return c.PDF == r.PathValue("file") })
	if i < 0 {
		return fmt.Errorf("%w: the code has been replaced or removed", codes.ErrNoPage)
	}
	p := leaf{Code: all[i]}
	p.Page, _ = strconv.Atoi(cmp.Or(r.FormValue("page"), r.PathValue("page"))) // the form can only send a query
	if p.Page < 1 || p.Page > p.Pages {
		return fmt.Errorf("%w: code %s has pages 1 to %d", codes.ErrNoPage, p.Name, p.Pages)
	}
	p.Previous = p.Page - 1
	if p.Page < p.Pages {
		p.Next = p.Page + 1
	}
	area, err := areaOf(r)
	if err != nil {
		return err
	}
	if area != pdf.WholePage {
		p.Area = &area
	}
	return render(w, http.StatusOK, "leaf", p)
}
