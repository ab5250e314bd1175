package letter_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/letter"
	"github.com/tenon/tenon/internal/plancheck/quantity"
	"github.com/tenon/tenon/internal/plancheck/review"
)

var markup = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)

// words returns what a letter prints, with one space between its words.
func words(l *letter.Letter) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(l.HTML, " "))), " ")
}

func draft(t *testing.T, r *review.Review, d letter.Details) *letter.Letter {
	t.Helper()
	l, err := letter.Draft(r, d)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// has checks that text has each of wanted, in order.
func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	rest := text
	for _, want := range wanted {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("no %q in its place in: %s", want, text)
		}
		rest = after
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("%q is in: %s", s, text)
		}
	}
}

// finding returns one whose every text from outside is x.
func finding(number int, verdict review.Verdict, x string) review.Finding {
	return review.Finding{
		Number: number, Assessment: review.Assessment{Verdict: verdict, Explanation: x, Action: x},
		Evidence: review.Evidence{Quote: x, Place: "line 4", Passages: []int{0}},
		Citation: review.Citation{Section: codes.Section{Title: x, Number: "4.1"}, Quote: x},
	}
}

func TestNothingIsMeantForTheReviewer(t *testing.T) {
	open, dismissed := finding(1, review.DoesNotComply, "Narrow."), finding(2, review.DoesNotComply, "SECRET")
	open.Comparison = &review.Comparison{Account: "30 in < 32 in", Doubts: []string{"SECRET"}}
	open.Original = &review.Assessment{Verdict: review.Complies, Explanation: "SECRET"}
	open.Citation.Seen, open.Citation.Summary = []codes.Region{{}}, true
	open.Decision = review.Decision{Note: "See sheet A2.", By: "SECRET"}
	dismissed.Decision = review.Decision{State: review.Dismissed, Note: "SECRET"}
	r := &review.Review{
		Summary: review.Summary{
			Model: "SECRET", Status: review.Incomplete, Counts: review.Counts{Dismissed: 1},
			Codes: []codes.Code{{Title: "Rules", Summary: true, Gaps: []string{"SECRET"}}},
		},
		Findings: []review.Finding{open, dismissed}, Warnings: []string{"SECRET"}, Notes: []review.Note{{Text: "SECRET"}},
		Parts:     []review.Part{{Status: review.Incomplete, Problem: "SECRET"}},
		Unchecked: []review.Passage{{Text: "SECRET"}}, Facts: []review.Fact{{Name: "SECRET"}},
	}
	l := draft(t, r, letter.Details{})
	if len(l.Comments) != 1 {
		t.Fatalf("comments: %v", l.Comments)
	}
	has(t, words(l), "DRAFT", codes.SummaryNotice, "1 comment needs a response. This is a partial review")
	for _, text := range []string{words(l), l.Comments[0].Text} {
		has(t, text, "DRAFT", "Narrow.", "Code summary", "30 in < 32 in", "See sheet A2.")
		lacks(t, text, "SECRET", "model", "dismissed", "ndecided", "Not checked", "image", "verified", "verdict", "script")
	}
	r.Scripted = true
	l = draft(t, r, letter.Details{})
	has(t, words(l), "come from a script")
	has(t, l.Comments[0].Text, "come from a script")
}

// secondRound has every kind of entry. Its text from outside is x.
func secondRound(x string) *review.Review {
	r := &review.Review{Summary: review.Summary{Report: x, Round: 2, Status: review.Complete}}
	for i, outcome := range []review.Outcome{review.Resolved, review.StillOpen, review.WronglyFixed, review.Unanswered, review.StillOpen} {
		f := finding(i+1, review.DoesNotComply, x+"2")
		f.FollowUp = &review.FollowUp{
			Round:   2,
			Outcome: outcome, Raised: 1, Response: x + "3",
			Was: review.Assessment{Explanation: x + "0"}, WasAt: []review.Quote{{Text: x + "1", Place: "table 2, row 3"}},
		}
		r.Findings = append(r.Findings, f)
	}
	r.Findings[0].Verdict, r.Findings[4].Decision.State = review.Complies, review.Dismissed
	r.Findings = append(r.Findings, finding(6, review.InformationMissing, x), finding(7, review.Complies, x))
	return r
}

func TestLaterRound(t *testing.T) {
	r := secondRound("x")
	l := draft(t, r, letter.Details{})
	has(t, words(l), "Round 2", "4 comments need a response", "Earlier comments",
		"1. § 4.1 resolved Round 1 x0 x1 (table 2, row 3) Your response x3 Now reads x2 (line 4) Finding x2",
		"2. § 4.1 still open", "3. § 4.1 revised, still open", "4. § 4.1 still open",
		"5. § 4.1 withdrawn Round 1 x0 x1 (table 2, row 3) Your response x3 New comments 6. § 4.1 information missing")
	lacks(t, words(l), "7. §", "closed")

	r.Findings = []review.Finding{r.Findings[0], r.Findings[4]}
	has(t, words(draft(t, r, letter.Details{})), "Every comment is closed.", "New comments None.")
	r.Status = review.Cancelled
	lacks(t, words(draft(t, r, letter.Details{})), "closed", "No response")
}

func TestFrenchHasNoEnglishWord(t *testing.T) {
	r := secondRound("×")
	r.Language, r.Scripted, r.Round = "fr", true, 3
	r.Codes = []codes.Code{{Name: codes.Digest, Summary: true}}
	for i, relation := range []quantity.Relation{quantity.AtLeast, quantity.AtMost, quantity.MoreThan, quantity.LessThan, quantity.Between} {
		f := finding(10+i, review.DoesNotComply, "×")
		f.Kind, f.Severity = []review.Kind{review.Omission, review.Conflict}[i%2], []review.Severity{review.Major, review.Minor}[i%2]
		f.Evidence.Column, f.Evidence.Heading, f.Evidence.Place = "×", "÷", "×, paragraph 2"
		f.Citation.Summary, f.Citation.Regions = true, []codes.Region{{Page: 1}, {Page: 2}}
		f.Exception, f.Decision.Note, f.Rows = "×", "×", []string{"×"}[:i%2]
		f.Comparison = &review.Comparison{
			Relation: relation, Limits: []string{"1", "2"}, Units: []string{"×"},
			Operands: []review.Operand{{Source: "the reviewer"}, {Source: "line 3, column ×"}},
		}
		r.Findings = append(r.Findings, f)
	}
	r.Findings = append(r.Findings, review.Finding{Number: 20}, review.Finding{Number: 21, Kind: review.Conflict})
	d := letter.Details{Project: "×", Permit: "×"}
	for _, round := range []int{3, 1} {
		r.Round, d.Language = round, ""
		french := words(draft(t, r, d))
		has(t, french, "PROJET", "tableau 2, ligne 3", "doit être d’au moins 1 et 2")
		d.Language = "en"
		word := regexp.MustCompile(`\pL{2,}`)
		shared := " ADA CFR PDF Omission Exception Signature Date pages script information "
		for _, english := range word.FindAllString(words(draft(t, r, d)), -1) {
			if regexp.MustCompile(`(^|\PL)`+english+`(\PL|$)`).MatchString(french) && !strings.Contains(shared, " "+english+" ") {
				t.Errorf("the French letter has %q", english)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const typed = "</style></title><img src=x>\"\u202e"
	var d letter.Details
	for _, f := range d.Fields() {
		*f.Value = typed
	}
	l := draft(t, secondRound(typed), d)
	lacks(t, l.HTML, "<img", "\u202e")
	lacks(t, l.Comments[0].Text+l.Comments[0].Subject, "\u202e")
	if n := strings.Count(l.HTML, "</style>"); n != 1 {
		t.Errorf("the style ends %d times", n)
	}
}
