package review

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// This file finds the ways in which a comment could drop out of a project without
// anyone closing it. Each becomes one of a round's LooseEnds.

// Unseen returns those of some warnings that no reviewer has marked as seen.
func (r *Review) Unseen(warnings []string) []string {
	return slices.DeleteFunc(slices.Clone(warnings), func(text string) bool {
		_, isSeen := r.Seen[CautionKey(text)]
		return isSeen
	})
}

// droppedFiles returns the earlier files that the resubmission lacks, under their own names or any other.
func (k carrier) droppedFiles() []report.File {
	isRemoved := map[int]bool{}
	for _, c := range k.Changes {
		for _, i := range c.WasPassages {
			isRemoved[i] = c.Passages == nil
		}
	}
	var dropped []report.File
	for _, was := range k.before.Document.Files() {
		removed, all := 0, 0
		for _, p := range was.Passages {
			if p.Kind != report.Margin {
				all++
			}
			if isRemoved[was.First+p.Index] {
				removed++
			}
		}
		isNamed := slices.ContainsFunc(k.doc.Files(), func(now report.File) bool { return now.Name == was.Name })
		if !isNamed && removed*2 > all {
			dropped = append(dropped, was)
		}
	}
	return dropped
}

// isInDroppedFile reports whether one of a finding's places is in a file that was not sent again.
func (k carrier) isInDroppedFile(f Finding) bool {
	return slices.ContainsFunc(f.Places(), func(e Evidence) bool {
		return slices.Contains(k.dropped, k.before.Document.FileOf(e.Passages[0]))
	})
}

// checkResolution notes a closed comment whose fix has been taken out. A fix that was
// only rewritten is checked like any changed text.
func (k carrier) checkResolution(f Finding) {
	for _, c := range k.Changes {
		isFix := func(e Evidence) bool { return slices.Contains(c.WasPassages, e.Passages[0]) }
		if c.Passages == nil && slices.ContainsFunc(f.Places(), isFix) {
			k.LooseEnds = append(k.LooseEnds, fmt.Sprintf("The text that resolved comment %d has been removed (%s, in round %d). Check that the fault has not come back.",
				f.Number, c.WasPlace, k.before.Round))
			return
		}
	}
}

// addReplaced keeps a round that is reviewed again from reusing the numbers of its
// other reviews, and notes the reviewers' comments that only they have.
func (s *Service) addReplaced(ctx context.Context, c *carried, ids []string) {
	for _, id := range ids {
		old, err := s.Load(ctx, id)
		if err != nil {
			continue // to review a round again is the way out of a damaged review
		}
		c.Highest = max(c.Highest, old.HighestNumber())
		var open []int
		for _, f := range old.Findings {
			isCarried := slices.ContainsFunc(c.Findings, func(g Finding) bool { return g.Number == f.Number && isComment(g) })
			if f.IsOpen() && f.Decision.State != Undecided && (!isCarried || f.Decision.Edit != nil) {
				open = append(open, f.Number)
			}
		}
		if open != nil {
			c.LooseEnds = append(c.LooseEnds, fmt.Sprintf("This replaces review %s of the same round, in which a reviewer wrote, accepted or edited these comments: %s. They are not copied: add any that still apply.",
				id, spellNumbers(open)))
		}
	}
}

// digests sums up, by number, what reviewers have added, edited or dismissed. To accept changes nothing.
func (all decisions) digests() map[int]string {
	digests := map[int]string{}
	for _, f := range all.Comments {
		digests[f.Number] = "added"
	}
	for number, d := range all.Findings {
		if d.State == Dismissed || d.Edit != nil {
			data, _ := json.Marshal([]any{d.State == Dismissed, d.Edit, d.Cite, d.Quote, d.Outcome}) // it was read from JSON
			digests[number] = shortDigest(string(data))
		}
	}
	return digests
}

// A snapshot is the decisions of an earlier review, as they stood when a later one began.
type snapshot struct {
	Review  string         `json:"review"`
	Round   int            `json:"round"`
	Digests map[int]string `json:"digests,omitempty"`
}

// snapshots returns one for each of the folder's reviews that is of m's project, up to its round.
func (s *Service) snapshots(m *manifest, reviews []*manifest) []snapshot {
	var list []snapshot
	for _, earlier := range reviews {
		if earlier.Project != m.Project || earlier.Round > m.Round {
			continue
		}
		if all, err := s.decisions(earlier.ID); err == nil {
			list = append(list, snapshot{earlier.ID, earlier.Round, all.digests()})
		}
	}
	return list
}

// lateDecisions returns a loose end for each earlier review in which reviewers have since added, edited or dismissed a finding.
func (s *Service) lateDecisions(snapshots []snapshot) []string {
	var ends []string
	for _, then := range snapshots {
		all, err := s.decisions(then.Review)
		if _, gone := s.manifest(then.Review); err != nil || gone != nil {
			continue // a round opens whole without the earlier ones
		}
		now := all.digests()
		numbers := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(then.Digests))
		numbers = slices.DeleteFunc(numbers, func(n int) bool { return now[n] == then.Digests[n] })
		slices.Sort(numbers)
		if len(numbers) > 0 {
			ends = append(ends, fmt.Sprintf("A reviewer changed these findings in round %d (review %s) after this review began: %s. Make the same changes here if they still apply.",
				then.Round, then.Review, spellNumbers(slices.Compact(numbers))))
		}
	}
	return ends
}

func spellNumbers(numbers []int) string {
	var list []string
	for _, n := range numbers {
		list = append(list, strconv.Itoa(n))
	}
	return strings.Join(list, ", ")
}
