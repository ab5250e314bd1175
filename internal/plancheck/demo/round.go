package demo

import (
	"bytes"
	_ "embed"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var (
	//go:embed juniper-flats-rev1.md
	revised string
	//go:embed responses.md
	responses string
)

// Resubmission returns the sample's second round, for [review.Service.Resubmission]. It resolves
// four comments, leaves one open, fixes one wrongly, moves a paragraph and brings a new fault.
func Resubmission() (report, answers review.File) {
	return review.File{Name: "juniper-flats-rev1.md", Data: []byte(revised)}, review.File{Name: "responses.md", Data: []byte(responses)}
}

// CanResubmit reports whether the script has a round to follow a review.
func CanResubmit(sum review.Summary) bool {
	return sum.Scripted && sum.Round == 1 && sum.Status == review.Complete && len(sum.Passes) > 0
}

// newFault is in every conversation of the second round, and in none of the first.
const newFault = "a cross slope of 1:40"

func isResubmission(r *tenontest.Request) bool { return bytes.Contains(r.Body, []byte(newFault)) }

// laterScript is scriptFor in the second round.
func laterScript(r *tenontest.Request) script {
	task := gjson.GetBytes(r.Body, "messages.0.content.0.text").String()
	switch {
	case strings.Contains(task, "This is the follow-up pass."):
		return followUpScript(task)
	case strings.Contains(task, "This is the checks pass of a resubmission."):
		return script{{search("ramp cross slope")}, {lookup(crossSlope)}, {record(crossSlope)}, {tenontest.Text("One change brings a new fault.")}}
	case strings.Contains(task, "This is the checks pass."): // the reviewer has corrected a fact
		return script{
			{lookup(floorLoad), lookup(slope), lookup(handrail), lookup(crossSlope)},
			{record(floorLoad), record(slope), record(handrail), record(crossSlope)},
			{tenontest.Text("The checks are done.")},
		}
	}
	return script{{tenontest.Text("The changes add nothing to this pass.")}}
}

// followUpScript answers those of the script's own comments that the reviewer left open.
func followUpScript(task string) script {
	narrowDoor := doorNow.with(input{"passage": listing(task).passage("D3")})
	var lookups, records []tenontest.Block
	for _, in := range []input{roofLoadNow, upliftNow, joistsNow, narrowDoor, landingsNow, deadLoadNow} {
		pattern := `Comment (\d+) \(\w+ conflict\)`
		if section, cites := in["section"].(string); cites {
			pattern = `Comment (\d+) .*\n  Code \S+, section ` + regexp.QuoteMeta(section) + ":"
			lookups = append(lookups, lookup(in))
		}
		if match := regexp.MustCompile(pattern).FindStringSubmatch(task); match != nil {
			number, _ := strconv.Atoi(match[1])
			records = append(records, record(in.with(input{"comment": number})))
		}
	}
	done := []tenontest.Block{tenontest.Text("I have followed up the comments that this script knows.")}
	if records == nil {
		return script{done}
	}
	return script{lookups, records, done}
}

// What the scripted model finds in the second round.
var (
	roofLoadNow = resolved(roofLoad, input{
		"report_quote": "Roof live load | 30", "provided": "30 psf",
		"response":    "The trusses and the ridge beam are redesigned for 30 psf.",
		"explanation": "The roof is now designed for the Middle Zone's load.",
	})
	upliftNow = input{
		"outcome": review.StillOpen, "verdict": review.InformationMissing, "section": uplift["section"],
		"response":    "The trusses are a deferred submittal, and their supplier will give the uplift.",
		"explanation": "The report still gives no design uplift. The trusses may be deferred, but the load that they must resist may not.",
	}
	joistsNow = resolved(joists, input{
		"report_quote": "the joists deflect 0.32 in, or L/438", "provided": "L/438",
		"response":    "They are now 2x8, and are checked against L/240.",
		"explanation": "The deeper joists are within the limit for floors.",
	})
	doorNow = doors.with(input{
		"outcome": review.WronglyFixed, "verdict": review.DoesNotComply,
		"response":    `It is changed to a 2'-10" leaf, and now complies.`,
		"explanation": "Door D3 is wider than it was, but it still opens half an inch too little.",
	})
	landingsNow = resolved(landings, input{
		"report_quote": "A level landing, 60 in square, stands at each end of the ramp.",
		"response":     "They are added to section 4.",
		"explanation":  "The ramp now has a landing at each end.",
	})
	deadLoadNow = resolved(deadLoad, input{
		"report_quote": "Floor dead load | 15",
		"response":     "The table was wrong. It is 15 psf throughout.",
		"explanation":  "The table and the joists' check now agree.",
	})
	crossSlope = input{
		"report_quote": newFault, "section": "405.3", "section_quote": "A ramp run may slope sideways by at most 1:48.",
		"provided": "1:40", "relation": "at_most", "limit": "1:48",
		"verdict": review.DoesNotComply, "severity": review.Minor,
		"explanation": "The new cross slope drains the ramp, but is too steep for a wheelchair.",
		"action":      "Flatten the cross slope to 1:48 or less.",
	}
)

// resolved returns a comment as it stands once the report meets it.
func resolved(comment, now input) input {
	in := comment.with(input{"outcome": review.Resolved, "verdict": review.Complies})
	for _, field := range []string{"kind", "severity", "action"} {
		delete(in, field)
	}
	return in.with(now)
}
