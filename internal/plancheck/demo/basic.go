package demo

import (
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// basicScript finishes a review of the first release's sample, which has only the checks and
// the basic tools. It may be resumed at any reply, so the replies must keep their order.
func basicScript() script {
	door := input{
		"report_quote": `a clear opening of 2'-6"`, "section": "404.2.3",
		"section_quote": "A door opening must be at least 32 inches (815 mm) wide in the clear",
		"provided":      `2'-6"`, "relation": "at_least", "limit": "32 inches",
		"exception": "Neither applies: the work is new, and no closer or stop is in question.",
		"verdict":   review.DoesNotComply, "severity": review.Major,
		"explanation": "The leaf is 32 in wide, but the rule is about the clear opening.",
		"action":      `Specify a 3'-0" door, or another that opens at least 32 in clear.`,
	}
	return script{
		{search("roof live load"), search("wind uplift zone I"), search("floor live load and deflection")},
		{lookup(roofLoad), lookup(floorLoad), lookup(uplift), lookup(joists)},
		{record(roofLoad), record(floorLoad), record(uplift), record(joists.with(takenOnTrust))},
		{tenontest.Text("I took the report's word for it. L/191 is more deflection than L/240."), record(joists)},
		{search("ramp slope"), search("handrail height")},
		{lookup(slope), lookup(handrail)},
		{record(slope.with(misquoted))},
		{tenontest.Text("I misquoted the section. Its limit is 1:12."), record(slope), record(handrail), record(door)},
		{tenontest.Text("I cited the door rule from memory. I will read it first."), lookup(door)},
		{record(door)},
		{tenontest.Text("The review is complete.")},
	}
}
