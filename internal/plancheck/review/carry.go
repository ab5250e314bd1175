package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

// A carried is what a round takes over from the one before, with every place as it stands in
// the new text. It is written once, so the round does not depend on the earlier review.
type carried struct {
	Version   int               `json:"version"`
	Changes   []revision.Change `json:"changes"`
	Afresh    string            `json:"afresh,omitzero"`    // why all the text is checked again, if it is
	ToCheck   []int             `json:"to_check,omitempty"` // or else the indexes of the passages that are, in order
	Responses string            `json:"responses,omitzero"`

	Findings  []Finding `json:"findings"`          // each open comment, and each pass whose text is unchanged
	Removed   []int     `json:"removed,omitempty"` // the numbers of the comments whose words went, and left nothing to check
	Absent    []int     `json:"absent,omitempty"`  // and of those whose words are missing, which does not resolve them
	Highest   int       `json:"highest"`           // of the numbers that the project has used
	Dismissed []string  `json:"dismissed,omitempty"`
	Facts     []Fact    `json:"facts,omitempty"`
	Lapsed    []Fact    `json:"lapsed,omitempty"` // the facts whose text changed, without their evidence
	Notes     []Note    `json:"notes,omitempty"`

	LooseEnds []string   `json:"loose_ends,omitempty"` // those of [Review.LooseEnds] that are known from the start
	Earlier   []snapshot `json:"earlier,omitempty"`
}

// A carrier moves things from one round's text to the next's.
type carrier struct {
	*carried
	before  *Review
	doc     *report.Document
	diff    *revision.Diff
	dropped []report.File // of before
}

func (c *carried) takeOver(ctx context.Context, before *Review, doc *report.Document) error {
	diff, err := revision.Compare(ctx, before.Document, doc)
	if err != nil {
		return err
	}
	k := carrier{carried: c, before: before, doc: doc, diff: diff}
	c.Changes = diff.Changes
	k.dropped = k.droppedFiles()
	for _, file := range k.dropped {
		c.LooseEnds = append(c.LooseEnds, fmt.Sprintf("Little or nothing of %s, from round %d, is in this round. A resubmission should have every file, changed or not.", file.Name, before.Round))
	}
	for _, change := range c.Changes {
		c.ToCheck = append(c.ToCheck, change.Passages...)
	}
	c.Dismissed = slices.Clone(before.dismissed)
	for _, f := range before.Findings {
		f.Part, f.unedited = 0, nil // it goes on as the reviewer left it
		if f.FollowUp != nil && !isComment(f) && f.Decision.State != Dismissed {
			k.checkResolution(f)
		}
		switch {
		case f.Decision.State == Dismissed:
			c.dismiss(f, f.Explanation)
		case isComment(f):
			k.carryComment(f)
		case c.Afresh == "":
			k.carryPass(f)
		case f.Original != nil && f.Original.Verdict != Complies: // the reviewer overruled it
			c.dismiss(f, f.Original.Explanation)
		}
	}
	slices.Sort(c.ToCheck)
	c.ToCheck = slices.Compact(c.ToCheck)
	if c.Afresh == "" {
		k.carryFacts()
		k.carryNotes()
	}
	return nil
}

// dismiss notes a fault that the model is not to record again.
func (c *carried) dismiss(f Finding, fault string) {
	c.Dismissed = append(c.Dismissed, fmt.Sprintf("section %s: %.200s", f.Citation.Number, oneLine(fault)))
}

// carryComment keeps a comment open, on the places that it had if none of them has changed.
func (k carrier) carryComment(f Finding) {
	up := FollowUp{Outcome: Unanswered, Round: k.before.Round + 1, Raised: k.before.Round, Was: f.Assessment, WasNote: f.Decision.Note}
	if f.FollowUp != nil {
		up.Raised = f.FollowUp.Raised
	}
	for _, e := range f.Places() {
		up.WasAt = append(up.WasAt, Quote{e.Quote, e.Place})
	}
	if up.WasAt == nil && f.FollowUp != nil && f.FollowUp.WasAt != nil { // it lost its places in an earlier round
		up.WasAt = f.FollowUp.WasAt
		k.Absent = append(k.Absent, f.Number)
	}
	if len(k.Changes) == 0 && k.Responses == "" && k.Afresh == "" {
		up.Outcome = StillOpen
	}
	moved, isWhole := k.moved(f)
	if !isWhole {
		if k.isInDroppedFile(f) {
			k.Absent = append(k.Absent, f.Number)
		} else if k.isRemoved(f) {
			k.Removed = append(k.Removed, f.Number)
		}
		moved.Evidence, moved.Also = Evidence{Verified: true, Passages: []int{}}, nil
		moved.Comparison, moved.Rows = nil, nil
	}
	moved.FollowUp, moved.Decision, moved.Original = &up, Decision{}, nil
	k.Findings = append(k.Findings, moved)
}

// isRemoved reports whether a comment's words are gone with no figure in their place to compare.
func (k carrier) isRemoved(f Finding) bool {
	if _, err := k.doc.Find(f.Evidence.Quote, 0); err == nil && f.Kind != Conflict {
		return false
	}
	isRewritten := func(c revision.Change) bool {
		return c.Passages != nil && slices.Contains(c.WasPassages, f.Evidence.Passages[0])
	}
	return f.Comparison == nil || !slices.ContainsFunc(k.Changes, isRewritten)
}

// carryPass keeps a pass if all that it rests on is unchanged. If not, its statements are checked again.
func (k carrier) carryPass(f Finding) {
	moved, isWhole := k.moved(f)
	if isWhole {
		k.Findings = append(k.Findings, moved)
		return
	}
	for _, e := range f.Places() {
		if now, same := k.place(e); same {
			k.ToCheck = append(k.ToCheck, now.Passages...)
		}
	}
}

// moved returns a finding with its places in the new text, and whether they and its notes on units are unchanged.
func (k carrier) moved(f Finding) (_ Finding, isWhole bool) {
	var places []Evidence
	for _, e := range f.Places() {
		now, same := k.place(e)
		if !same {
			return f, false
		}
		places = append(places, now)
	}
	if f.Comparison != nil && slices.ContainsFunc(f.Comparison.Units, k.wasInAChange) {
		return f, false
	}
	if f.Comparison != nil {
		f.Comparison = renamed(*f.Comparison, f.Places(), places)
	}
	if places != nil {
		f.Evidence, f.Also = places[0], places[1:]
	}
	return f, true
}

func (k carrier) wasInAChange(words string) bool {
	return slices.ContainsFunc(k.Changes, func(c revision.Change) bool { return strings.Contains(c.Was, words) })
}

// renamed returns a comparison whose operands name the new places, and not the old.
func renamed(c Comparison, was, now []Evidence) *Comparison {
	c.Operands = slices.Clone(c.Operands)
	for i, operand := range c.Operands {
		for j, e := range was {
			if rest, ok := strings.CutPrefix(operand.Source, e.Place); ok && (rest == "" || rest[0] == ',') {
				c.Operands[i].Source = now[j].Place + rest
				break
			}
		}
	}
	return &c
}

// place returns where some evidence now stands, if its passages are unchanged.
func (k carrier) place(e Evidence) (Evidence, bool) {
	if e.Verified {
		start, end, same := k.diff.Range(e.Start, e.End)
		if !same {
			return e, false
		}
		now := quoted(k.doc, start, end)
		now.Image, now.Column = e.Image, e.Column
		return now, true
	}
	i, same := k.diff.Passage(e.Passages[0])
	if !same {
		return e, false
	}
	p := k.doc.Passages[i]
	e.Place, e.File, e.Page, e.Heading = p.Place(), p.File, p.Page, p.Heading
	e.Passages, e.Start, e.End = []int{i}, p.Start, p.Start
	return e, true
}

func (k carrier) carryFacts() {
	for _, f := range k.before.Facts {
		if f.Evidence == nil {
			continue // the request has the reviewer's
		}
		if now, same := k.place(*f.Evidence); same {
			k.Facts = append(k.Facts, Fact{f.Name, f.Value, &now})
		} else {
			k.Lapsed = append(k.Lapsed, Fact{Name: f.Name, Value: f.Value})
		}
	}
}

// carryNotes keeps what could not be checked, unless its text has changed and will be tried again.
func (k carrier) carryNotes() {
	for _, n := range k.before.Notes {
		if n.Withdrawn {
			continue
		}
		if len(n.Passages) > 0 {
			i, same := k.diff.Passage(n.Passages[0])
			if !same {
				continue
			}
			n.Place, n.Passages = k.doc.Passages[i].Place(), []int{i}
		}
		k.Notes = append(k.Notes, n)
	}
	if k.before.Uncorrected > 0 {
		k.Notes = append(k.Notes, Note{Text: fmt.Sprintf("Round %d lost a finding that was refused and never corrected: see its warnings.", k.before.Round)})
	}
}

// carriedJournal returns what a round took over, as if one more conversation had recorded it.
func (s *Service) carriedJournal(m *manifest) (journal, error) {
	c := new(carried)
	err := readJSON(s.path(m.ID, carriedFile), c)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s %w: it is missing", s.path(m.ID, carriedFile), errDamaged)
	}
	j := journal{carried: c}
	for _, f := range c.Findings {
		j.entries = append(j.entries, entry{Finding: f})
	}
	if c.Highest > 0 && !slices.ContainsFunc(c.Findings, func(f Finding) bool { return f.Number == c.Highest }) {
		j.entries = append(j.entries, entry{Finding: Finding{Number: c.Highest}, Withdrawn: true})
	}
	return j, err
}

// carriedIn returns what the journals' round took over, or nil if it is the first.
func carriedIn(journals []journal) *carried {
	if len(journals) == 0 {
		return nil
	}
	return journals[len(journals)-1].carried
}

// checksChanges reports whether a round checks what changed, and not all its text.
func (c *carried) checksChanges() bool { return c != nil && c.Afresh == "" }

// isChanged reports whether one of some passages is changed or new.
func (c *carried) isChanged(passages []int) bool {
	return slices.ContainsFunc(c.Changes, func(change revision.Change) bool {
		return slices.ContainsFunc(change.Passages, func(i int) bool { return slices.Contains(passages, i) })
	})
}
