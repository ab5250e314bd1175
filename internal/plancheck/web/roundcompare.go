package web

import (
	"errors"
	"net/http"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

// A comparePage shows what a round changed, with the old beside the new.
type comparePage struct {
	*review.Review
	Before      int // the number of the round before
	HasPrevious bool
	Pairs       []pair
}

// A pair is a change as the page shows it.
type pair struct {
	review.Difference
	Number   int
	Old, New side
	Header   string // of its table, if it is a row
	Notice   string
	Cards    []card
}

// A side is a passage as one round has it.
type side struct {
	Words    []words
	Pictures []picture
}

// words is text that is changed throughout, or not at all.
type words struct {
	Text    string
	Changed bool
}

func (s *Server) compare(w http.ResponseWriter, r *http.Request) error {
	rev, err := s.svc.Load(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if rev.Round == 1 {
		return statusError{http.StatusNotFound, errors.New("this is the first round of its project, so there is nothing to compare it with")}
	}
	// Only the earlier images need the round before, which may have been deleted.
	before := &review.Review{Summary: review.Summary{ID: rev.Previous}}
	before.Document, err = s.svc.Document(r.Context(), rev.Previous)
	p := comparePage{Review: rev, Before: rev.Round - 1, HasPrevious: err == nil}

	cards := map[int]card{}
	for i, f := range rev.Findings {
		cards[f.Number] = card{Finding: &rev.Findings[i], Review: rev}
	}
	for i, d := range rev.Differences() {
		shown := newPair(rev, d)
		shown.Number = i + 1
		if p.HasPrevious {
			shown.Old.Pictures = picturesOf(before, d.WasPassages)
		}
		for _, number := range d.Findings {
			shown.Cards = append(shown.Cards, cards[number])
		}
		p.Pairs = append(p.Pairs, shown)
	}
	return render(w, http.StatusOK, "compare", p)
}

func newPair(rev *review.Review, d review.Difference) pair {
	removed, added := revision.Words(d.Was, d.Now)
	p := pair{Difference: d, Old: side{Words: split(d.Was, removed)}, New: side{split(d.Now, added), picturesOf(rev, d.Passages)}}
	if len(d.Passages) > 0 {
		p.Header = rev.Document.Passages[d.Passages[0]].Header
	}
	if d.Kind == review.PassageEdited && removed == nil && added == nil {
		p.Notice = review.SameWordsNotice
	}
	return p
}

// split cuts a text at the edges of its changed ranges.
func split(text string, changed []revision.Span) []words {
	var list []words
	end := 0
	for _, s := range changed {
		list = append(list, words{text[end:s.Start], false}, words{text[s.Start:s.End], true})
		end = s.End
	}
	if end < len(text) {
		list = append(list, words{text[end:], false})
	}
	return list
}

// picturesOf returns the images among some passages.
func picturesOf(rev *review.Review, indexes []int) []picture {
	var list []picture
	for _, i := range indexes {
		if passages := rev.Document.Passages; i < len(passages) && passages[i].IsImage() {
			list = append(list, pictureOf(rev, passages[i]))
		}
	}
	return list
}
