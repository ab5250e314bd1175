package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/report"
)

// A submission is a review's files as the model's tools read them. The model numbers
// passages from 1.
type submission struct {
	doc   *report.Document
	files map[string]fileTraits // by a passage's File
}

// fileTraits are what holds for the figures of a whole file.
type fileTraits struct {
	convention quantity.Convention
	unitNotes  func() []string
}

func newSubmission(doc *report.Document) *submission {
	s := &submission{doc, map[string]fileTraits{}}
	for _, file := range doc.Files() {
		s.files[doc.Passages[file.First].File] = fileTraits{
			convention: convention(file.Text),
			unitNotes:  sync.OnceValue(func() []string { return unitNotes(file.Passages) }),
		}
	}
	return s
}

func (s *submission) passage(number int) (report.Passage, error) {
	if number < 1 || number > len(s.doc.Passages) {
		return report.Passage{}, fmt.Errorf("there is no passage %d: the report has passages 1 to %d", number, len(s.doc.Passages))
	}
	return s.doc.Passages[number-1], nil
}

// extents returns the passages of a list such as "40-52, 55".
func (s *submission) extents(list string) ([]extent, error) {
	var extents []extent
	for item := range strings.SplitSeq(strings.ReplaceAll(list, "–", "-"), ",") {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		from, _ := strconv.Atoi(strings.TrimSpace(first))
		to, _ := strconv.Atoi(strings.TrimSpace(last))
		if from < 1 || to < from || to > len(s.doc.Passages) {
			return nil, fmt.Errorf("%.40q is not a passage's number or a range of them, from 1 to %d", item, len(s.doc.Passages))
		}
		extents = append(extents, extent{from - 1, to})
	}
	return extents, nil
}

type findInput struct {
	Query string `json:"query" jsonschema:"minLength=1"` // A few words, names or figures, such as: door D12
}

// find searches the whole report, for when a value may be stated in a passage that you
// were not given. Returns the best passages, with their numbers.
//
//tenon:tool name=search_report read_only
func (s *submission) find(_ context.Context, in findInput) (string, error) {
	const mostPassages, mostBytes = 20, 3_000
	found := s.doc.Search(in.Query, mostPassages)
	if found.Total == 0 {
		return "No passage has any of these words.", nil
	}
	absent := ""
	if found.Absent != nil {
		absent = fmt.Sprintf("No passage has %.200q.\n", strings.Join(found.Absent, " "))
	}
	shown := fitting(found.Passages, mostBytes)
	return fmt.Sprintf("%sThe best %d of %d passages:\n%s", absent, len(shown), found.Total, listing(shown)), nil
}

type readInput struct {
	From int `json:"from"`         // The number of the first passage
	To   int `json:"to,omitempty"` // The number of the last; by default, as many as fit
}

// read reads passages of the report by their numbers, for when you were not given its
// whole text. Returns up to 24,000 bytes of them.
//
//tenon:tool name=read_report read_only
func (s *submission) read(_ context.Context, in readInput) (string, error) {
	first, err := s.passage(in.From)
	if err != nil {
		return "", err
	}
	wanted := s.doc.Passages[first.Index:]
	if in.To >= in.From {
		wanted = wanted[:min(len(wanted), in.To-in.From+1)]
	}
	shown := fitting(wanted, report.DefaultPartBytes)
	return fmt.Sprintf("Passages %d to %d of %d:\n%s", in.From, in.From+len(shown)-1, len(s.doc.Passages), listing(shown)), nil
}

// fitting returns the first passage, and as many more as fit with it in a number of bytes.
func fitting(passages []report.Passage, room int) []report.Passage {
	const label = 16
	for i, p := range passages {
		room -= label + len(p.Text)
		if room < 0 && i > 0 {
			return passages[:i]
		}
	}
	return passages
}

const unsureNote = "(In the rows marked ?, cells may stand under the wrong headers.)"

// listing spells passages for the model, each after its number.
func listing(passages []report.Passage) string {
	var b strings.Builder
	var before, doubted report.Passage // doubted is a row of the last table that had a note
	for i, p := range passages {
		if p.File != before.File {
			fmt.Fprintf(&b, "=== File %q\n", p.File)
		}
		continues := i > 0 && inOneTable(before, p)
		if !continues && p.Header != "" && p.Header != p.Text {
			fmt.Fprintln(&b, p.Header) // the table began before these passages
		}
		mark := ""
		if p.Unsure {
			if !inOneTable(doubted, p) {
				fmt.Fprintln(&b, unsureNote)
			}
			mark, doubted = "?", p
		}
		fmt.Fprintf(&b, "[%d]%s %s\n", p.Index+1, mark, spell(p))
		before = p
	}
	return b.String()
}

func spell(p report.Passage) string {
	switch {
	case p.Kind == report.Scan:
		return fmt.Sprintf("(an image: page %d is scanned)", p.Page)
	case p.Kind == report.Figure && p.Text == "":
		return "(a figure)"
	case p.Kind == report.Figure:
		return "(a figure, with these labels)\n" + p.Text
	case p.Kind == report.Heading:
		return "# " + p.Text
	}
	return p.Text
}

func inOneTable(p, q report.Passage) bool {
	return p.Table > 0 && p.Table == q.Table && p.File == q.File
}
