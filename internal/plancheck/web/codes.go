package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A section is a code's section, laid out with a finding's quotations marked.
type section struct {
	codes.Section
	Body    []paragraph
	Context []parent // those of its parents that have text of their own
}

type parent struct {
	codes.Ref
	Body []paragraph
}

// A paragraph is a line of text, or a table.
type paragraph struct {
	Spans []span
	Rows  [][][]span
}

func newSection(sec codes.Section, quotes ...string) section {
	s := section{Section: sec, Body: paragraphs(sec.Text, quotes)}
	quotes = where(quotes, func(quote string) bool { return !strings.Contains(sec.Text, quote) })
	for _, ref := range sec.Parents {
		if ref.Text != "" {
			s.Context = append(s.Context, parent{ref, paragraphs(ref.Text, quotes)})
		}
	}
	return s
}

func paragraphs(text string, quotes []string) []paragraph {
	var marks []mark
	for _, quote := range quotes {
		if i := strings.Index(text, quote); i >= 0 {
			marks = append(marks, mark{start: i, end: i + len(quote), class: "quoted"})
		}
	}
	var list []paragraph
	offset, inTable := 0, false
	for line := range strings.SplitSeq(text, "\n") {
		isRow := len(line) > 2 && line[0] == '|' && line[len(line)-1] == '|'
		switch {
		case isRow:
			if !inTable {
				list = append(list, paragraph{})
			}
			if table := &list[len(list)-1]; strings.Trim(line, "|-: ") != "" {
				table.Rows = append(table.Rows, cells(line[1:len(line)-1], "|", offset+1, marks))
			}
		case line != "":
			list = append(list, paragraph{Spans: spans(line, offset, marks)})
		}
		offset, inTable = offset+len(line)+1, isRow
	}
	return list
}

type codesPage struct {
	Query    string
	Codes    []choice
	Hits     []hit
	Cautions []string // of the codes that were searched
}

type hit struct {
	codes.Hit
	Section codes.Section
}

func (s *Server) search(w http.ResponseWriter, r *http.Request) error {
	ctx, library := r.Context(), s.svc.Library()
	p := codesPage{Query: strings.TrimSpace(r.FormValue("q"))}
	chosen := r.Form["code"]
	if p.Query != "" {
		hits, err := library.Search(ctx, chosen, p.Query, 0)
		if err != nil {
			return err
		}
		for _, h := range hits {
			sec, err := library.Lookup(ctx, h.Code, h.Number)
			if err != nil {
				return err
			}
			p.Hits = append(p.Hits, hit{h, sec})
		}
	}
	all, err := library.List(ctx)
	if err != nil {
		return err
	}
	for _, code := range all {
		searched := len(chosen) == 0 || slices.ContainsFunc(chosen, func(name string) bool { return strings.EqualFold(name, code.Name) })
		p.Codes = append(p.Codes, choice{code, searched})
		if searched && p.Query != "" && code.Caution() != "" {
			p.Cautions = append(p.Cautions, code.Caution())
		}
	}
	if wantsFragment(r) {
		return render(w, http.StatusOK, "hits", p)
	}
	return render(w, http.StatusOK, "codes", p)
}
