package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/web"
	"github.com/tenon/tenon/tenontest"
)

// clinic is an invented submission. Its second and fourth files are PDFs.
var clinic = []review.File{
	{Name: "narrative.md", Data: []byte("# Alder Street clinic\n\nThe building is a dental clinic. All of the work is new.\n\n" +
		"The ramp rises 18 in to the entrance.\n\nThe car park has 24 spaces.\n\nThe lift is described in the supplier's sheet.\n")},
	{Name: "site.pdf", Data: pdftest.File(
		pdftest.Page{Content: pdftest.Text(72, 100, 12, "The site is in the town centre, and slopes gently to the street.")},
		pdftest.Page{Content: pdftest.Text(153, 396, 12, "The ramp runs 200 in along the wall of the building.") +
			pdftest.Text(153, 460, 12, "There is parking for 31 cars behind the building.")},
	)},
	{Name: "schedule.md", Data: []byte("# Doors\n\nAll dimensions are in inches.\n\n| Door | Room | Clear width |\n|---|---|---|\n" +
		"| D1 | Lobby | 36 |\n| D2 | Office | 30.5 |\n| D3 | Surgery | 34 |\n| D4 | Toilet | 32 |\n")},
	{Name: "sketch.pdf", Data: pdftest.File(pdftest.Page{Content: pdftest.Picture})},
}

type fields = map[string]any

// A script has a scripted model's replies, by conversation: "facts", "part 2".
type script map[string][][]tenontest.Block

var taskName = regexp.MustCompile(`Review (part \d+)|This is the (facts|omissions|conflicts) pass`)

// serve starts the model, which ends a conversation when it has no reply left.
func (s script) serve(t *testing.T) (web.Config, *tenontest.Server) {
	model := tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		prompt, _ := json.Marshal(r.Messages[0].Content)
		name := taskName.FindStringSubmatch(string(prompt))
		if replies := s[name[1]+name[2]]; r.Turn() < len(replies) {
			return tenontest.Reply(replies[r.Turn()]...)
		}
		return tenontest.Say("Done.")
	}).Forever())
	return web.Config{Run: review.RunOptions{Client: model.Client().Options}}, model
}

// gate holds a reply back until it is opened.
func gate() (hold tenontest.Block, open func()) {
	opened := make(chan struct{})
	return tenontest.Wait(func(ctx context.Context) {
		select {
		case <-opened:
		case <-ctx.Done():
		}
	}), func() { close(opened) }
}

func lookup(code, section string) tenontest.Block {
	return tenontest.Call(review.LookupTool, fields{"code": code, "section": section})
}

// clinicScript reviews the clinic against the digest and the code of [site.addPrintedCode]. Its
// findings are: 1 a calculation, 2 a row that fails, 3 the rows that comply, 4 a reading of two
// images, 5 a conflict with no section, and 6 an omission with no place.
func clinicScript(t *testing.T) script {
	var docs []*report.Document
	for _, file := range clinic {
		doc, err := report.Read(t.Context(), file.Name, file.Data)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	passages := report.Join(docs...).Passages
	at := func(text string) int {
		return 1 + slices.IndexFunc(passages, func(p report.Passage) bool { return strings.Contains(p.Text, text) })
	}
	call, sketch := tenontest.Call, len(passages)
	return script{
		"facts": {{
			call(review.FactTool, fields{"name": "use", "value": "dental clinic", "quote": "The building is a dental clinic."}),
			call(review.FactTool, fields{"name": "setting", "value": "urban", "quote": "in the town centre"}),
		}},
		"part 1": {
			{lookup("digest", "405.2"), lookup("digest", "405.6"), lookup("digest", "404.2.3"), lookup("doors", "404.2.3"),
				call(review.ViewCodeTool, fields{"code": "doors", "section": "404.2.3"})},
			{call(review.RecordTool, fields{
				"report_quote": "The ramp rises 18 in", "section": "405.2", "section_quote": "at most 1:12",
				"operands": []fields{
					{"name": "rise", "value": "18 in"}, {"name": "run", "value": "200 in", "passage": at("runs 200 in")},
					{"name": "most", "value": "30 inches", "section": "405.6"},
				},
				"provided": "min(rise, most) / run", "relation": "at_most", "limit": "1:12", "exception": "The work is new.",
				"verdict": review.DoesNotComply, "explanation": "The ramp is steeper than 1:12.", "action": "Lengthen it to 216 in.",
			})},
			{call(review.ColumnTool, fields{
				"rows": fmt.Sprint(at("D1"), "-", at("D4")), "column": "Clear width", "code": "digest", "section": "404.2.3",
				"section_quote": "at least 32 inches", "relation": "at_least", "limit": "32 inches", "exception": "The work is new.",
				"explanation": "A door must open 32 in clear.", "action": "Widen the door.",
			})},
			{call(review.RecordTool, fields{
				"passage": sketch, "report_quote": "Gate 780 mm", "code": "doors", "section": "404.2.3", "diagram": "404.2.3", "section_quote": "815 mm min.",
				"provided": "780 mm", "relation": "at_least", "limit": "815 mm",
				"verdict": review.DoesNotComply, "explanation": "The sketch shows a gate that is too narrow.", "action": "Widen the gate.",
			})},
			{call(review.NoteTool, fields{"passage": at("The lift"), "section": "407", "reason": "The supplier's sheet is not in the submission."})},
			{call(review.RecordTool, fields{
				"kind": review.Conflict, "report_quote": "24 spaces", "also": []fields{{"quote": "parking for 31 cars"}},
				"verdict": review.InformationMissing, "explanation": "The car park has 24 spaces or 31.", "action": "Say which.",
			})},
		},
		"omissions": {
			{lookup("digest", "505.4")},
			{call(review.RecordTool, fields{
				"kind": review.Omission, "section": "505.4", "section_quote": "from 34 inches (865 mm) to 38 inches",
				"verdict": review.InformationMissing, "explanation": "Nothing is said of the ramp's handrails.", "action": "Show them.",
			})},
		},
	}
}
