package letter

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/review"
)

// An entry is a finding as the applicant reads it.
type entry struct {
	Number        int
	Title, Status string
	Lead          string
	Verdict       review.Verdict // empty if the comment is withdrawn
	IsOpen        bool
	Rows          []row

	places       []Place
	citesSummary bool
}

// A row is some lines under a label.
type row struct {
	Label, Class string
	Lines        []line
}

// A line is a quotation or some text, with where it comes from.
type line struct{ Quote, Text, Source string }

func (p *page) entry(f review.Finding) entry {
	e := entry{Number: f.Number, Title: p.title(f), Status: p.status(f)}
	add := func(label, class string, lines ...line) {
		if len(lines) > 0 && lines[0] != (line{}) {
			e.Rows = append(e.Rows, row{p.T(label), class, lines})
		}
	}
	up := f.FollowUp
	if up != nil {
		add(fmt.Sprintf(p.T("Round %d"), p.Round-1), "earlier", p.earlier(up)...)
		add("Your response", "", line{Text: up.Response})
	}
	if f.Decision.State == review.Dismissed {
		return e
	}
	e.Verdict, e.IsOpen = f.Verdict, f.Verdict != review.Complies
	if up == nil {
		e.Lead = f.Explanation
		add("Report", "", p.places(f)...)
	} else {
		add("Now reads", "", p.places(f)...)
		if f.Explanation != up.Was.Explanation {
			add("Finding", "", line{Text: f.Explanation})
		}
	}
	for _, c := range f.Citations() {
		add(codeLabel(c), "", line{Quote: c.Quote, Source: p.source(f, c)})
		e.citesSummary = e.citesSummary || c.Summary
	}
	if c := f.Comparison; c != nil {
		add("Figures", "", p.operands(c)...)
		add("Units", "", quotes(c.Units)...)
		add("Check", "", p.check(f)...)
	}
	add("Exception", "", line{Text: f.Exception})
	add("Note", "", line{Text: f.Decision.Note})
	if e.IsOpen {
		add("Action", "action", line{Text: f.Action})
	}
	for _, at := range f.Places() {
		e.places = append(e.places, Place{at.Passages[0], at.Start, at.End})
	}
	return e
}

func codeLabel(c review.Citation) string {
	if c.Summary {
		return "Code summary"
	}
	return "Code"
}

func (p *page) title(f review.Finding) string {
	cited := f.Citation.Ref().Cited()
	switch {
	case f.Kind == review.Conflict && cited == "":
		return p.T("Conflict within the report")
	case cited == "":
		return p.T("General comment")
	case f.Kind == review.Conflict:
		return fmt.Sprintf(p.T("Conflict: %s"), cited)
	case f.Kind == review.Omission:
		return fmt.Sprintf(p.T("Omission: %s"), cited)
	}
	return cited
}

func (p *page) status(f review.Finding) string {
	status := f.Verdict.Label()
	switch up := f.FollowUp; {
	case up == nil:
	case f.Decision.State == review.Dismissed:
		return p.T("withdrawn")
	case f.Verdict == review.Complies:
		return p.T("resolved")
	case up.Outcome == review.WronglyFixed:
		status = "revised, still open"
	default:
		status = "still open"
	}
	return join(", ", p.T(status), p.T(string(f.Severity)))
}

func (p *page) places(f review.Finding) []line {
	var lines []line
	for i, e := range f.Places() {
		source := p.place(e.Place) + p.column(e.Column)
		if i < len(f.Rows) {
			source += p.T(": ") + f.Rows[i]
		} else if e.Heading != "" && e.Heading != e.Quote {
			source += fmt.Sprintf(p.T(", under “%s”"), e.Heading)
		}
		lines = append(lines, line{Quote: e.Quote, Source: source})
	}
	return lines
}

// earlier returns a comment as the round before left it.
func (p *page) earlier(up *review.FollowUp) []line {
	lines := []line{{Text: join("\n", up.Was.Explanation, up.Was.Action, up.WasNote)}}
	if up.Raised < p.Round-1 {
		lines[0].Source = fmt.Sprintf(p.T("first raised in round %d"), up.Raised)
	}
	for _, q := range up.WasAt {
		lines = append(lines, line{Quote: q.Text, Source: p.place(q.Place)})
	}
	return lines
}

// source spells where a citation is from. It names the section unless the title does.
func (p *page) source(f review.Finding, c review.Citation) string {
	source := c.Source()
	if c.Number != f.Citation.Number || source != f.Citation.Source() {
		source = c.Ref().Cited() + ", " + source
	}
	source += p.column(c.Column)
	if pages := c.Pages(); pages != "" {
		source += ", PDF " + strings.ReplaceAll(pages, " to ", p.T(" to "))
	}
	return source
}

func (p *page) column(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(p.T(", column “%s”"), name)
}

func (p *page) operands(c *review.Comparison) []line {
	var lines []line
	for _, o := range c.Operands {
		place, column, _ := strings.Cut(o.Source, ", column ")
		lines = append(lines, line{Text: o.Name + " = " + o.Value, Source: p.place(place) + p.column(column)})
	}
	return lines
}

func (p *page) check(f review.Finding) []line {
	c := f.Comparison
	var lines []line
	for _, step := range c.Working {
		lines = append(lines, line{Text: step})
	}
	account := c.Account
	if len(f.Rows) > 0 {
		account = fmt.Sprintf(p.T("all %d rows"), len(f.Rows))
	}
	if len(c.Limits) > 0 {
		relation := p.T("must be " + strings.ReplaceAll(string(c.Relation), "_", " "))
		account = relation + " " + strings.Join(c.Limits, p.T(" and ")) + p.T(": ") + account
	}
	return append(lines, line{Text: account})
}

func quotes(list []string) []line {
	var lines []line
	for _, quote := range list {
		lines = append(lines, line{Quote: quote})
	}
	return lines
}

// comment spells an entry as plain text.
func (p *page) comment(e entry) Comment {
	subject := fmt.Sprintf("%d. %s", e.Number, e.Title)
	if p.Issued.IsZero() {
		subject = p.T("DRAFT") + p.T(": ") + subject
	}
	lines := []string{join("\n", subject+" ("+e.Status+")", e.Lead), ""}
	for _, r := range e.Rows {
		label := r.Label + p.T(": ")
		for _, l := range r.Lines {
			lines, label = append(lines, label+p.spell(l)), ""
		}
	}
	lines = append(lines, "", join(" · ", p.Office.Name, p.Reference()))
	if e.citesSummary {
		lines = append(lines, p.T(codes.SummaryNotice))
	}
	if p.Scripted {
		lines = append(lines, p.ScriptedNotice())
	}
	return Comment{
		Number: e.Number, Subject: cli.Safe(subject), Text: cli.Safe(strings.Join(lines, "\n")),
		Fails: e.Verdict == review.DoesNotComply, Places: e.places,
	}
}

func (p *page) spell(l line) string {
	text := l.Text
	if l.Quote != "" {
		text = fmt.Sprintf(p.T("“%s”"), l.Quoted())
	}
	if l.Source != "" {
		text = join(" ", text, "("+l.Source+")")
	}
	return text
}

// Quoted returns the quotation without the line ends of the page that it was printed on,
// unless they divide a table's rows.
func (l line) Quoted() string {
	if strings.Contains(l.Quote, " | ") {
		return l.Quote
	}
	return strings.Join(strings.Fields(l.Quote), " ")
}
