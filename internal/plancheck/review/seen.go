package review

import (
	"context"
	"fmt"
)

// CautionKey returns the key in [Review.Seen] of a warning, or another of the review's Cautions.
func CautionKey(text string) string { return "caution-" + shortDigest(text) }

// Key returns the note's key in [Review.Seen].
func (n Note) Key() string { return "note-" + shortDigest(n.String()) }

// Key returns the unchecked passage's key in [Review.Seen].
func (p Passage) Key() string { return fmt.Sprintf("passage-%d-%d", p.Start, p.End) }

// MarkSeen records that a reviewer has seen the cautions, notes and unchecked passages with some keys.
func (s *Service) MarkSeen(ctx context.Context, id, by string, keys ...string) error {
	return s.changeDecisions(ctx, id, func(r *Review, all *decisions) error {
		known := r.keys()
		for _, key := range keys {
			if !known[key] {
				return fmt.Errorf("%.40q is no longer a warning, a note or an unchecked passage: %w", key, ErrNotFound)
			}
			if _, seen := all.Seen[key]; !seen {
				all.Seen[key] = sign(by)
			}
		}
		return nil
	})
}

// MarkUnseen undoes [Service.MarkSeen].
func (s *Service) MarkUnseen(ctx context.Context, id string, keys ...string) error {
	return s.changeDecisions(ctx, id, func(_ *Review, all *decisions) error {
		for _, key := range keys {
			delete(all.Seen, key)
		}
		return nil
	})
}

func (r *Review) keys() map[string]bool {
	keys := map[string]bool{}
	for _, text := range r.Cautions() {
		keys[CautionKey(text)] = true
	}
	for _, n := range r.Notes {
		keys[n.Key()] = true
	}
	for _, p := range r.Unchecked {
		keys[p.Key()] = true
	}
	return keys
}
