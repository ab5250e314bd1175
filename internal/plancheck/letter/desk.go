package letter

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// Errors to test for with [errors.Is].
var (
	ErrDetails     = errors.New("the letter's details are not valid")
	ErrNotReady    = errors.New("the letter was not issued")
	ErrUnconfirmed = errors.New("the letter was not issued without a confirmation")
)

// A Desk keeps details and issued letters in a data folder, which several processes may share.
type Desk struct{ svc *review.Service }

// NewDesk returns the Desk of a service's folder.
func NewDesk(svc *review.Service) *Desk { return &Desk{svc} }

func (k *Desk) officePath() string { return filepath.Join(k.svc.Dir(), "office.json") }

func (k *Desk) detailsPath(id string) string {
	return filepath.Join(k.svc.ReviewDir(id), "letter.json")
}

// Details returns the office's details with the round's own or, if it has none, with
// those of the project's latest earlier review that has.
func (k *Desk) Details(r *review.Review) (Details, error) {
	var d Details
	if err := read(k.officePath(), &d.Office); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, err
	}
	if err := read(k.detailsPath(r.ID), &d); !errors.Is(err, fs.ErrNotExist) {
		return d, err
	}
	for _, id := range slices.Concat(r.Replaces, k.roundsBefore(r)) {
		if err := read(k.detailsPath(id), &d); !errors.Is(err, fs.ErrNotExist) {
			return d, err
		}
	}
	return d, nil
}

// roundsBefore returns the IDs of the project's earlier rounds, latest first.
func (k *Desk) roundsBefore(r *review.Review) []string {
	if r.Round <= 1 {
		return nil
	}
	all, _ := k.svc.Rounds(r.ID) // a round that is damaged need not stop this one's letter
	var ids []string
	for _, round := range slices.Backward(all) {
		if round.Round < r.Round {
			ids = append(ids, round.ID)
		}
	}
	return ids
}

// Names returns the project's name and its permit number, if a review keeps them itself and they can be read.
func (k *Desk) Names(id string) (project, permit string) {
	var d Details
	_ = read(k.detailsPath(id), &d) // the letter's page reports a damaged file
	return d.Project, d.Permit
}

// Update changes some of the details, by the names of their fields, and keeps the rest.
func (k *Desk) Update(ctx context.Context, r *review.Review, changes map[string]string) error {
	if len(changes) == 0 {
		return nil
	}
	unlock, err := k.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	was, err := k.Details(r)
	if err != nil {
		return err
	}
	d := was
	if err := d.Set(changes); err != nil {
		return err
	}
	if d.Office != was.Office {
		if err := write(k.officePath(), d.Office); err != nil {
			return err
		}
	}
	if was.Office = d.Office; d == was {
		return nil
	}
	return write(k.detailsPath(r.ID), d)
}

// Draft is like the function [Draft], with the details that are kept.
func (k *Desk) Draft(r *review.Review) (*Letter, error) {
	issued, _ := k.Issued(r.ID) // one that is damaged stops only the next from being issued
	p, err := k.next(r, issued)
	if err != nil {
		return nil, err
	}
	return p.letter()
}

// next returns the page of the round's next letter.
func (k *Desk) next(r *review.Review, issued []*Letter) (*page, error) {
	d, err := k.Details(r)
	if err != nil {
		return nil, err
	}
	p := newPage(r, d)
	undated, err := p.letter()
	if err != nil {
		return nil, err
	}
	p.basis = undated.Digest
	for _, id := range r.Replaces { // the round's last letter may be one of another review
		if len(issued) == 0 {
			issued, _ = k.Issued(id)
		}
	}
	if len(issued) > 0 {
		last := issued[len(issued)-1]
		p.Replaces, p.Number = last.Issued, last.Number+1
	}
	return p, nil
}

func (k *Desk) lock(ctx context.Context) (unlock func(), err error) {
	lock := flock.New(filepath.Join(k.svc.Dir(), "letters.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
