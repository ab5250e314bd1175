package review_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// drawings has text in passage 1, and in its second file the figures 2 and 3.
func drawings(t *testing.T) review.Request {
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 200, 200))))
	uri := "(data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes()) + ")\n\n"
	return review.Request{Codes: []string{"town"}, Files: []review.File{
		{Name: "a.md", Data: []byte("The ramp rises 18 in.")},
		{Name: "plans.md", Data: []byte("![Door plan]" + uri + "![Ramp section]" + uri)},
	}}
}

func view(passage int) tenontest.Block {
	return tenontest.Call(review.ViewTool, input{"passage": passage})
}

func imagesIn(r *tenontest.Request) int { return bytes.Count(r.Body, []byte(`"type":"image"`)) }

var drawnDoor = doorRule.with(input{"passage": 2, "report_quote": "30 in CLR", "provided": "30 in"})

func TestValueReadInAFigure(t *testing.T) {
	f := openTown(t)
	drawnRun := ramp.with(input{"operands": []input{operand("rise", "18 in", 1), operand("run", "200 in", 3)}})
	model := script{"part 1": {
		tenontest.Reply(lookup("1"), view(2), view(3), view(1), view(4)), tenontest.Reply(record(drawnDoor), record(drawnRun)),
	}}.serve(t)
	r := f.run(f.create(drawings(t)), model)
	wantFindings(t, r, 2)
	wantRefused(t, r.Steps[3], "has no image")
	wantRefused(t, r.Steps[4], "no passage 4")
	if n := imagesIn(lastRequest(t, model, "part 1")); n != 2 || len(r.Unchecked) != 0 {
		t.Errorf("the model got %d images; not checked: %+v", n, r.Unchecked)
	}
	for i, e := range []review.Evidence{r.Findings[0].Evidence, r.Findings[1].Also[0]} {
		_, err := r.Document.Image(t.Context(), e.Passages[0])
		if check(t, err); e.Verified || !e.Image || e.File != "plans.md" || !slices.Contains(r.Findings[i].Notices(), review.UnverifiedNotice) {
			t.Errorf("evidence %+v with the notices %q", e, r.Findings[i].Notices())
		}
	}
}

func TestOnlyAFigureThatWasSeenMayBeQuoted(t *testing.T) {
	f := openTown(t)
	passed := drawnDoor.with(input{"report_quote": "36 in CLR", "provided": "36 in", "verdict": "complies"})
	for name, s := range map[string]script{
		"no figure":             {"part 1": replies(lookup("1"), record(drawnDoor))},
		"another figure":        {"part 1": replies(lookup("1"), view(3), record(drawnDoor))},
		"before its image came": {"part 1": {tenontest.Reply(lookup("1"), view(2), record(drawnDoor))}},
		"in another pass":       {"facts": replies(view(2)), "part 1": replies(lookup("1"), record(drawnDoor))},
		"as an operand":         {"part 1": replies(lookup("1"), record(ramp.with(input{"operands": []input{operand("rise", "18 in", 1), operand("run", "200 in", 3)}})))},
		"as another place":      {"part 1": replies(record(twoWidths.with(input{"report_quote": "rises 18 in", "also": []input{{"passage": 3, "quote": "RISE 20"}}})))},
		"in an amendment":       {"part 1": replies(lookup("1"), view(2), record(drawnDoor)), "conflicts": replies(lookup("1"), amend("1", passed))},
	} {
		t.Run(name, func(t *testing.T) {
			wantRefused(t, lastStep(f.run(f.createAsIs(drawings(t)), s.serve(t))), "first look at it with view_report")
		})
	}
}

func TestFigureIsSeenOnItsPrintedPage(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a PDF")
	}
	const picture = "q 300 0 0 300 100 200 cm BI /W 2 /H 1 /CS /G /BPC 8 /F /AHx ID 40C0> EI Q\n"
	page := pdftest.Page{Content: pdftest.Text(72, 100, 11, "The front door of the clinic is drawn on the plan that follows here.") + picture}
	other := pdftest.Page{Content: pdftest.Text(72, 140, 11, "The back door will be drawn on a later sheet by the joiner himself.")}
	f := openTown(t)
	model := script{"part 1": replies(lookup("1"), view(3), record(drawnDoor), view(1), amend("R1", input{}))}.serve(t)
	r := f.run(f.create(review.Request{Name: "a.pdf", Data: pdftest.File(page, other), Codes: []string{"town"}}), model)
	wantRefused(t, r.Steps[2], "first look at it")
	if wantFindings(t, r, 1); imagesIn(lastRequest(t, model, "part 1")) != 2 || r.Findings[0].Evidence.Page != 1 {
		t.Errorf("evidence: %+v", r.Findings[0].Evidence)
	}
}

func TestLimitReadInADiagram(t *testing.T) {
	if testing.Short() {
		t.Skip("draws a PDF")
	}
	f := openTown(t)
	diagram := codes.Region{Page: 1, Rect: pdf.Rect{X: 0.1, Y: 0.5, W: 0.4, H: 0.2}, Kind: codes.DiagramRegion, Label: "Diagram 7"}
	_, err := f.Library().Add(t.Context(), "printed", codes.Document{
		PDF: pdftest.File(pdftest.Page{Content: pdftest.Picture}), Pages: 1,
		Provisions: []codes.Provision{{Number: "5.1", Text: "A door shall be as wide as Diagram 7 shows.", Regions: []codes.Region{diagram}}},
	})
	check(t, err)
	req := reviewOf("The door is 700 mm wide.")
	req.Codes = []string{"printed", "town"}
	viewCode := func(section string) tenontest.Block {
		return tenontest.Call(review.ViewCodeTool, input{"section": section})
	}
	drawn := doorRule.with(input{
		"report_quote": "700 mm wide", "provided": "700 mm", "section": "5.1", "section_quote": "800 mm min", "diagram": "Diagram 7", "limit": "800 mm",
	})

	for _, name := range []string{"Diagram 7", "5.1"} {
		model := script{"part 1": replies(lookup("5.1"), viewCode(name), record(drawn))}.serve(t)
		r := f.run(f.create(req), model)
		wantFindings(t, r, 1)
		wantText(t, model.Requests()[1].Results()[0].Text, "It has a diagram")
		got := r.Findings[0]
		if imagesIn(model.Requests()[2]) != 1 || !slices.Equal(got.Citation.Seen, []codes.Region{diagram}) || !slices.Contains(got.Notices(), review.DiagramNotice) {
			t.Errorf("citation %+v with the notices %q", got.Citation, got.Notices())
		}
	}

	r := f.run(f.create(req), script{"part 1": {
		tenontest.Reply(lookup("5.1"), viewCode("1.1"), record(drawn), viewCode("5.1"), record(drawn)),
		tenontest.Reply(record(drawn.with(input{"diagram": nil})), record(drawn.with(input{"verdict": "complies"}))),
	}}.serve(t))
	wantFindings(t, r, 0)
	for i, reason := range map[int]string{1: "no printed pages", 2: "you have not seen", 4: "you have not seen", 5: "must be copied", 6: "contradicts the arithmetic"} {
		wantRefused(t, r.Steps[i], reason)
	}
}
