package demo

import (
	"maps"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// A finding is the input of a call to record_finding.
type finding map[string]any

var (
	roofLoad = finding{
		"report_quote": "Roof live load | 20", "section": "3280.305(c)(3)(i)",
		"section_quote": "at least 40 psf in the North Zone, 30 psf in the Middle Zone",
		"provided":      "20 psf", "relation": "at_least", "limit": "30 psf",
		"verdict": review.DoesNotComply, "severity": review.Major,
		"explanation": "The roof is designed for the South Zone's load, but all of Colorado is in the Middle Zone.",
		"action":      "Redesign the trusses and the ridge beam for a live load of at least 30 psf.",
	}
	floorLoad = finding{
		"report_quote": "Floor live load | 40", "section": "3280.305(g)(1)",
		"section_quote": "A floor must carry a uniform live load of at least 40 psf",
		"provided":      "40 psf", "relation": "at_least", "limit": "40 psf",
		"verdict": review.Complies, "explanation": "The floor live load is exactly the minimum.",
	}
	uplift = finding{
		"report_quote": "The net roof uplift will be confirmed by the truss supplier.", "section": "3280.305(c)(1)(i)",
		"section_quote": "a net roof uplift of at least 9 psf",
		"verdict":       review.InformationMissing, "severity": review.Major,
		"explanation": "The report gives no design uplift for the roof.",
		"action":      "State the net roof uplift, and show the connections that resist it.",
	}
	joists = finding{
		"report_quote": "the joists deflect 0.72 in, or L/191", "section": "3280.305(d)(1)",
		"section_quote": "deflection may be at most L/240 for floors",
		"provided":      "L/191", "relation": "at_most", "limit": "L/240",
		"verdict": review.DoesNotComply, "severity": review.Major,
		"explanation": "The report checks its floor joists against L/180, which is the limit for roofs.",
		"action":      "Deepen the joists or shorten their span, and recalculate against L/240.",
	}
	slope = finding{
		"report_quote": "a running slope of 1:12", "section": "405.2",
		"section_quote": "The running slope of a ramp may be at most 1:12.",
		"provided":      "1:12", "relation": "at_most", "limit": "1:12",
		"verdict": review.Complies, "explanation": "The ramp is at the steepest slope allowed, with no tolerance for construction.",
	}
	handrail = finding{
		"report_quote": "the top rail 915 mm above the ramp", "section": "505.4",
		"section_quote": "from 34 inches (865 mm) to 38 inches (965 mm) above the nosings, ramp or floor",
		"provided":      "915 mm", "relation": "between", "limit": "865 mm", "upper_limit": "965 mm",
		"verdict": review.Complies, "explanation": "The handrail's height is within the range.",
	}
	door = finding{
		"report_quote": `a clear opening of 2'-6"`, "section": "404.2.3",
		"section_quote": "A door opening must be at least 32 inches (815 mm) wide in the clear",
		"provided":      `2'-6"`, "relation": "at_least", "limit": "32 inches",
		"exception": "Neither applies: the work is new, and no closer or stop is in question.",
		"verdict":   review.DoesNotComply, "severity": review.Major,
		"explanation": "The leaf is 32 in wide, but the rule is about the clear opening.",
		"action":      `Specify a 3'-0" door, or another that opens at least 32 in clear.`,
	}
)

// script returns the model's replies, in order.
func script() [][]tenontest.Block {
	search := func(query string) tenontest.Block {
		return tenontest.Call(review.SearchTool, map[string]string{"query": query})
	}
	lookup := func(f finding) tenontest.Block {
		return tenontest.Call(review.LookupTool, map[string]any{"section": f["section"]})
	}
	record := func(f finding) tenontest.Block { return tenontest.Call(review.RecordTool, f) }
	mistaken := func(f, mistakes finding) tenontest.Block {
		f = maps.Clone(f)
		maps.Copy(f, mistakes)
		return record(f)
	}
	say := tenontest.Text
	return [][]tenontest.Block{
		{search("roof live load"), search("wind uplift zone I"), search("floor live load and deflection")},
		{lookup(roofLoad), lookup(floorLoad), lookup(uplift), lookup(joists)},
		{
			record(roofLoad), record(floorLoad), record(uplift),
			mistaken(joists, finding{"verdict": review.Complies, "explanation": "The report finds the deflection acceptable."}),
		},
		{say("I took the report's word for it. L/191 is more deflection than L/240."), record(joists)},
		{search("ramp slope"), search("handrail height")},
		{lookup(slope), lookup(handrail)},
		{mistaken(slope, finding{"section_quote": "The running slope of a ramp may be at most 1:10.", "limit": "1:10"})},
		{say("I misquoted the section. Its limit is 1:12."), record(slope), record(handrail), record(door)},
		{say("I cited the door rule from memory. I will read it first."), lookup(door)},
		{record(door)},
		{say("The review is complete.")},
	}
}
