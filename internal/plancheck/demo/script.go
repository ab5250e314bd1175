package demo

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

// A script is the model's replies in one conversation, in order.
type script [][]tenontest.Block

// scriptFor returns the script of the pass that a request belongs to.
func scriptFor(r *tenontest.Request) script {
	task := gjson.GetBytes(r.Body, "messages.0.content").String()
	isPass := func(pass review.Pass) bool { return strings.Contains(task, "This is the "+string(pass)+" pass.") }
	switch {
	case isResubmission(r):
		return laterScript(r)
	case isPass(review.Facts):
		return factsScript()
	case isPass(review.Checks):
		return checksScript(listing(gjson.GetBytes(r.Body, "system.0.text").String()))
	case isPass(review.Omissions):
		return omissionsScript()
	case isPass(review.Conflicts):
		return script{{record(deadLoad)}, {tenontest.Text("One load has two values.")}}
	}
	return basicScript()
}

func factsScript() script {
	fact := func(name, value, quote string) tenontest.Block {
		return tenontest.Call(review.FactTool, input{"name": name, "value": value, "quote": quote})
	}
	return script{
		{
			fact("use", "sales office, open to the public", "a model home and sales office, open to the public"),
			fact("location", "Colorado, Wind Zone I", "Larimer County, Colorado, in Wind Zone I"),
			fact("work", "new construction", "All construction is new"),
		},
		{tenontest.Text("The rules for manufactured homes and for public access both apply.")},
	}
}

func checksScript(report listing) script {
	rows := strconv.Itoa(report.passage("D1")) + "-" + strconv.Itoa(report.passage("D4"))
	ridgeBeam := input{
		"passage": report.passage("The ridge beam"),
		"reason":  "The ridge beam's strength depends on its maker's tables, which are not among the codes.",
	}
	return script{
		{search("roof live load"), search("floor deflection"), search("ramp slope")},
		{lookup(roofLoad), lookup(floorLoad), lookup(uplift), lookup(joists), lookup(slope), lookup(handrail)},
		{record(roofLoad), record(floorLoad), record(uplift), record(joists.with(deflection(report)).with(takenOnTrust))},
		{
			tenontest.Text("I took the report's word for it. The joists deflect more than a floor may."),
			amend("R1", joists, takenOnTrust), record(slope.with(misquoted)),
		},
		{
			tenontest.Text("I misquoted the section. Its limit is 1:12."),
			amend("R2", slope, misquoted), record(handrail), tenontest.Call(review.ColumnTool, doors.with(input{"rows": rows})),
		},
		{
			tenontest.Text("I cited the door rule from memory. The refusal printed it, and it reads as I said."),
			amend("R3", doors, nil), tenontest.Call(review.NoteTool, ridgeBeam),
		},
		{tenontest.Text("The checks are done.")},
	}
}

func omissionsScript() script {
	return script{
		{lookup(landings)},
		{record(landings)},
		{tenontest.Text("The ramp's landings are never addressed.")},
	}
}

// A listing is the report as the model is given it, with a number before each passage.
type listing string

// passage returns the number of the passage that starts with some words, or 0. It
// differs between the sample and a PDF of it.
func (l listing) passage(start string) int {
	match := regexp.MustCompile(`\[(\d+)\] ` + regexp.QuoteMeta(start)).FindStringSubmatch(string(l))
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// An input is that of a call to a tool.
type input map[string]any

// with returns a copy of the input in which some fields are replaced.
func (in input) with(fields input) input {
	in = maps.Clone(in)
	maps.Copy(in, fields)
	return in
}

func search(query string) tenontest.Block {
	return tenontest.Call(review.SearchTool, input{"query": query})
}

func lookup(finding input) tenontest.Block {
	return tenontest.Call(review.LookupTool, input{"section": finding["section"]})
}

func record(finding input) tenontest.Block { return tenontest.Call(review.RecordTool, finding) }

// amend mends a refused call, by sending only the fields of a finding that it had wrong.
func amend(id string, finding, mistakes input) tenontest.Block {
	set := input{}
	for field := range mistakes {
		set[field] = finding[field]
	}
	return tenontest.Call(review.AmendTool, input{"id": id, "set": set})
}
