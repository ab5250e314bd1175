package review

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Standard is a comment that an office makes often, kept for every review in the data folder.
type Standard struct {
	Title string `json:"title"` // by which it is chosen
	Assessment
	Cite Reference `json:"cite"`
	Signature
}

type standards struct {
	Version  int        `json:"version"`
	Comments []Standard `json:"comments"` // by title
}

func (s *Service) standardsPath() string { return filepath.Join(s.dir, "standard-comments.json") }

// Standards returns the office's standard comments, by title.
func (s *Service) Standards() ([]Standard, error) {
	var all standards
	err := readOptional(s.standardsPath(), &all)
	// An office may have added to the file by hand, in any order.
	slices.SortStableFunc(all.Comments, func(a, b Standard) int { return compareTitle(a, b.Title) })
	return all.Comments, err
}

// AddStandard keeps a standard comment under a title that no other has. Its section
// must be in the library.
func (s *Service) AddStandard(ctx context.Context, c Standard) error {
	c, err := s.checkedStandard(ctx, c)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDecision, err)
	}
	return s.changeStandards(ctx, func(all []Standard) ([]Standard, error) {
		i, taken := slices.BinarySearchFunc(all, c.Title, compareTitle)
		if taken {
			return nil, fmt.Errorf("%w: there is already a standard comment %q: choose another title, or remove it first", ErrDecision, c.Title)
		}
		return slices.Insert(all, i, c), nil
	})
}

func (s *Service) checkedStandard(ctx context.Context, c Standard) (Standard, error) {
	const maxTitleBytes = 200
	if c.Title = oneLine(c.Title); c.Title == "" || len(c.Title) > maxTitleBytes {
		return c, fmt.Errorf("it needs a title of at most %d bytes", maxTitleBytes)
	}
	if err := cmp.Or((Decision{State: Edited, Edit: &c.Assessment, Cite: c.Cite, By: c.By}).check(), c.checkAction()); err != nil {
		return c, err
	}
	library, err := s.library.List(ctx)
	if err != nil {
		return c, err
	}
	cited, err := s.citation(ctx, library, c.Cite, Citation{})
	return Standard{c.Title, c.consistent(), cited.Reference(), sign(c.By)}, err
}

// RemoveStandard removes a standard comment. The reviews that used it keep their copies.
func (s *Service) RemoveStandard(ctx context.Context, title string) error {
	return s.changeStandards(ctx, func(all []Standard) ([]Standard, error) {
		i, found := slices.BinarySearchFunc(all, title, compareTitle)
		if !found {
			return nil, fmt.Errorf("standard comment %.200q: %w", title, ErrNotFound)
		}
		return slices.Delete(all, i, i+1), nil
	})
}

func compareTitle(c Standard, title string) int {
	return strings.Compare(strings.ToLower(c.Title), strings.ToLower(title))
}

func (s *Service) changeStandards(ctx context.Context, change func([]Standard) ([]Standard, error)) error {
	return withLock(ctx, filepath.Join(s.dir, "standard-comments.lock"), func() error {
		all, err := s.Standards()
		if err != nil {
			return err
		}
		if all, err = change(all); err != nil {
			return err
		}
		return writeJSON(s.standardsPath(), standards{Version: 1, Comments: all})
	})
}
