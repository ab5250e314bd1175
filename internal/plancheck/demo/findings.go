package demo

import "github.com/tenon/tenon/internal/plancheck/review"

// What the scripted model finds, as the inputs of its calls.
var (
	roofLoad = input{
		"report_quote": "Roof live load | 20", "section": "3280.305(c)(3)(i)",
		"section_quote": "at least 40 psf in the North Zone, 30 psf in the Middle Zone",
		"provided":      "20 psf", "relation": "at_least", "limit": "30 psf",
		"verdict": review.DoesNotComply, "severity": review.Major,
		"explanation": "The roof is designed for the South Zone's load, but all of Colorado is in the Middle Zone.",
		"action":      "Redesign the trusses and the ridge beam for a live load of at least 30 psf.",
	}
	floorLoad = input{
		"report_quote": "Floor live load | 40", "section": "3280.305(g)(1)",
		"section_quote": "A floor must carry a uniform live load of at least 40 psf",
		"provided":      "40 psf", "relation": "at_least", "limit": "40 psf",
		"verdict": review.Complies, "explanation": "The floor live load is exactly the minimum.",
	}
	uplift = input{
		"report_quote": "The net roof uplift will be confirmed by the truss supplier.", "section": "3280.305(c)(1)(i)",
		"section_quote": "a net roof uplift of at least 9 psf",
		"verdict":       review.InformationMissing, "severity": review.Major,
		"explanation": "The report gives no design uplift for the roof.",
		"action":      "State the net roof uplift, and show the connections that resist it.",
	}
	joists = input{
		"report_quote": "the joists deflect 0.72 in, or L/191", "section": "3280.305(d)(1)",
		"section_quote": "deflection may be at most L/240 for floors",
		"provided":      "L/191", "relation": "at_most", "limit": "L/240",
		"verdict": review.DoesNotComply, "severity": review.Major,
		"explanation": "The report checks its floor joists against L/180, which is the limit for roofs.",
		"action":      "Deepen the joists or shorten their span, and recalculate against L/240.",
	}
	slope = input{
		"report_quote": "a running slope of 1:12", "section": "405.2",
		"section_quote": "The running slope of a ramp may be at most 1:12.",
		"provided":      "1:12", "relation": "at_most", "limit": "1:12",
		"verdict": review.Complies, "explanation": "The ramp is at the steepest slope allowed, with no tolerance for construction.",
	}
	handrail = input{
		"report_quote": "the top rail 915 mm above the ramp", "section": "505.4",
		"section_quote": "from 34 inches (865 mm) to 38 inches (965 mm) above the nosings, ramp or floor",
		"provided":      "915 mm", "relation": "between", "limit": "865 mm", "upper_limit": "965 mm",
		"verdict": review.Complies, "explanation": "The handrail's height is within the range.",
	}
	doors = input{
		"column": "Clear width", "unit": "in", "section": "404.2.3",
		"section_quote": "A door opening must be at least 32 inches (815 mm) wide in the clear",
		"relation":      "at_least", "limit": "32 inches", "severity": review.Major,
		"exception":   "Neither applies: the work is new, and no closer or stop is in question.",
		"explanation": "Each door that the public uses must open at least 32 in clear.",
		"action":      `Specify a 3'-0" door, or another that opens at least 32 in clear.`,
	}
	landings = input{
		"kind": review.Omission, "section": "405.7", "section_quote": "Every ramp run needs a landing at both ends.",
		"verdict": review.InformationMissing, "severity": review.Major,
		"explanation": "The report describes a ramp, but never mentions its landings.",
		"action":      "Show a landing at each end of the ramp, with its size and slope.",
	}
	deadLoad = input{
		"kind": review.Conflict, "report_quote": "Floor dead load | 10",
		"also":    []input{{"quote": "The bending check takes a floor dead load of 15 psf."}},
		"verdict": review.InformationMissing, "severity": review.Minor,
		"explanation": "The floor dead load is 10 psf in the table and 15 psf in the joists' check.",
		"action":      "State one floor dead load, and use it throughout.",
	}
)

// deflection has the program work out the joists' deflection from the report's own inputs.
func deflection(report listing) input {
	framing := report.passage("Floor joists")
	return input{
		"provided": "5 * load * spacing * span^4 / (384 * E * I)", "limit": "span / 240",
		"operands": []input{
			{"name": "load", "passage": report.passage("Floor live load"), "column": "Design value"},
			{"name": "spacing", "passage": framing, "value": "16 in"},
			{"name": "span", "passage": framing, "value": `11'-6"`},
			{"name": "E", "passage": framing, "value": "1,400,000 psi"},
			{"name": "I", "passage": framing, "value": "20.8 in^4"},
		},
	}
}

// The mistakes that the scripted model makes on purpose.
var (
	takenOnTrust = input{"verdict": review.Complies, "explanation": "The report finds the deflection acceptable."}
	misquoted    = input{"section_quote": "The running slope of a ramp may be at most 1:10.", "limit": "1:10"}
)
