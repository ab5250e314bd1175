package web

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/review"
)

// dollars spells a limit, in cents unless it is finer.
func dollars(amount float64) string {
	if math.Round(amount*100)/100 == amount {
		return fmt.Sprintf("$%.2f", amount)
	}
	return "$" + strconv.FormatFloat(amount, 'f', -1, 64)
}

// parseCost reads a limit for one review, which must be within the server's.
func (s *Server) parseCost(text string) (float64, error) {
	amount, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(amount > 0) || math.IsInf(amount, 0) { // also NaN
		return 0, errors.New("the cost limit must be a number of dollars above zero, such as 2.50")
	}
	if most := s.cfg.Run.Limits.Dollars; most > 0 && amount > most {
		return 0, fmt.Errorf("this server allows no more than %s for a review: give a lower limit, or start it again with a higher --max-cost", dollars(most))
	}
	return amount, nil
}

// resumeOptions returns the options of a run with the given cost limit or, if there is none,
// with the review's own. A review that has spent its own gets the server's.
func (s *Server) resumeOptions(rev *review.Review, given string) (review.RunOptions, error) {
	opts := s.cfg.Run
	if rev.Status == review.Running || rev.Status == review.Complete {
		return opts, nil // nothing will start
	}
	var err error
	if given != "" {
		if opts.Limits.Dollars, err = s.parseCost(given); err != nil {
			return opts, statusError{http.StatusUnprocessableEntity, err}
		}
	}
	opts.Unattended = given == "" && !hasSpent(rev, rev.Limits.Dollars)
	if limit := cmp.Or(opts.Limits.Dollars, rev.Limits.Dollars); hasSpent(rev, limit) {
		err = fmt.Errorf("this review has spent %s, so a limit of %s leaves nothing: give a higher one, within the server's --max-cost", cost(rev.Summary), dollars(limit))
		return opts, statusError{http.StatusUnprocessableEntity, err}
	}
	return opts, nil
}

func hasSpent(rev *review.Review, limit float64) bool {
	return limit > 0 && rev.Usage.Dollars >= limit && !rev.Scripted
}

// AtCostLimit reports whether the review is stopped, and can go on only with a higher limit.
func (p *reviewPage) AtCostLimit() bool {
	isStopped := p.Status != review.Running && p.Status != review.Complete
	return isStopped && (hasSpent(p.Review, p.Limits.Dollars) || !p.CanRaise())
}

func (p *reviewPage) CanRaise() bool { return !hasSpent(p.Review, p.MaxCost) }

// SuggestedCost is twice what has been spent, in whole cents, within the server's limit.
func (p *reviewPage) SuggestedCost() string {
	twice := math.Ceil(p.Usage.Dollars*200) / 100
	if p.MaxCost > 0 {
		twice = min(twice, p.MaxCost)
	}
	return strings.TrimPrefix(dollars(twice), "$")
}
