package letter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// An Order asks for a letter to be issued.
type Order struct {
	By        string // the default is the reviewer who signs
	Seen      string // if set, the Digest of the draft that was read: any other is refused
	Confirmed bool   // issue it in spite of [Desk.Holds]
}

// Holds returns the reasons not to issue a letter yet, which the reviewer may overrule.
func (k *Desk) Holds(r *review.Review) []string {
	var holds, undecided []string
	if rounds, _ := k.svc.Rounds(r.ID); len(rounds) > 0 { // a round that is damaged need not stop this one's letter
		if last := rounds[len(rounds)-1]; last.ID != r.ID && last.ID != "" {
			holds = append(holds, fmt.Sprintf("this is not the project's latest review, which is %s, of round %d", last.ID, last.Round))
		}
	}
	if r.Standing().Open == 0 && len(r.Findings) > 0 && hasUnseen(r) {
		holds = append(holds, "the letter asks for no response, but the review has a note or a warning that nobody has marked as seen")
	} else if len(r.Unseen(r.LooseEnds)) > 0 {
		holds = append(holds, "the round may have lost a comment: read its warnings, and mark them as seen")
	}
	if r.Status != review.Complete {
		holds = append(holds, "the review is not finished, and the letter will say that it is partial")
	} else if len(r.Findings) == 0 && r.Round <= 1 {
		holds = append(holds, "the review has no findings, so nothing in the report has been checked")
	}
	for _, f := range r.Findings {
		if isPrinted(r, f) && f.Decision.State == review.Undecided {
			undecided = append(undecided, strconv.Itoa(f.Number))
		}
	}
	const most = 20
	switch n := len(undecided); {
	case n == 1:
		holds = append(holds, "finding "+undecided[0]+" is undecided, and will be printed as it stands")
	case n > most:
		holds = append(holds, fmt.Sprintf("%d findings are undecided, and will be printed as they stand", n))
	case n > 1:
		holds = append(holds, "findings "+strings.Join(undecided, ", ")+" are undecided, and will be printed as they stand")
	}
	return holds
}

// hasUnseen reports whether a warning, or a note of what could not be checked, is yet to be marked as seen.
func hasUnseen(r *review.Review) bool {
	return len(r.Unseen(r.Warnings)) > 0 || slices.ContainsFunc(r.Notes, func(n review.Note) bool {
		_, isSeen := r.Seen[n.Key()]
		return !isSeen && !n.Withdrawn
	})
}

// Issue dates the round's next letter and keeps it. Nothing changes it afterwards.
func (k *Desk) Issue(ctx context.Context, r *review.Review, o Order) (*Letter, error) {
	unlock, err := k.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	issued, err := k.Issued(r.ID)
	if err != nil {
		return nil, err
	}
	p, err := k.next(r, issued)
	if err != nil {
		return nil, err
	}
	if err := o.check(r, p, k.Holds(r)); err != nil {
		return nil, err
	}
	p.Issued = time.Now().Truncate(time.Second)
	l, err := p.letter()
	if err != nil {
		return nil, err
	}
	l.Number, l.By = p.Number, cmp.Or(o.By, p.Reviewer)
	// The next round takes these details, even if this one took them from a round that is then deleted.
	if err := write(k.detailsPath(r.ID), p.Details); err != nil {
		return nil, err
	}
	return l, write(k.letterPath(r.ID, l.Number), l)
}

func (o Order) check(r *review.Review, p *page, holds []string) error {
	draft, err := p.letter()
	if err != nil {
		return err
	}
	switch missing := p.Missing(); {
	case r.Status == review.Running:
		return fmt.Errorf("%w: the review is still running; wait for it, or cancel it", ErrNotReady)
	case missing != nil:
		return fmt.Errorf("%w: fill in these details first: %s", ErrNotReady, strings.Join(missing, ", "))
	case o.Seen != "" && o.Seen != draft.Digest:
		return fmt.Errorf("%w: it has changed since you saw the draft; read it again, and then issue it", ErrNotReady)
	case holds != nil && !o.Confirmed:
		return fmt.Errorf("%w: %s", ErrUnconfirmed, strings.Join(holds, "; "))
	}
	return nil
}

const letterFile = "letter-%d.json"

func (k *Desk) letterPath(id string, number int) string {
	return filepath.Join(k.svc.ReviewDir(id), fmt.Sprintf(letterFile, number))
}

// Issued returns a review's letters, oldest first. With an error, it still returns those that it could read.
func (k *Desk) Issued(id string) ([]*Letter, error) {
	entries, failed := os.ReadDir(k.svc.ReviewDir(id))
	var letters []*Letter
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), letterFile, &number); err != nil || entry.Name() != fmt.Sprintf(letterFile, number) {
			continue
		}
		if l, err := k.Letter(id, number); err != nil {
			failed = errors.Join(failed, err)
		} else {
			letters = append(letters, l)
		}
	}
	slices.SortFunc(letters, func(a, b *Letter) int { return a.Number - b.Number })
	return letters, failed
}

// Letter returns one of a review's issued letters, byte for byte.
func (k *Desk) Letter(id string, number int) (*Letter, error) {
	l, path := new(Letter), k.letterPath(id, number)
	switch err := read(path, l); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("letter %d of review %s: %w", number, id, review.ErrNotFound)
	case err != nil:
		return nil, err
	case l.Review != id || l.Number != number || l.Digest != digest(l.HTML):
		return nil, damaged(path, errors.New("it is not the letter that was issued"))
	}
	return l, nil
}
