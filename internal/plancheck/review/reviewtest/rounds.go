package reviewtest

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var (
	comment = regexp.MustCompile(`(?s)Comment (\d+) .*?(Unchanged|It quoted), [^"]*"Door (\w+) `)
	added   = regexp.MustCompile(`-- Added .*\n.*`)
)

// Rounds is [Doors] for the later rounds of a project too. It follows up each comment by
// its door's name, with any response that starts "Door 7:", and checks the doors that are new.
func Rounds(r *tenontest.Request) tenontest.Turn {
	task := gjson.GetBytes(r.Body, "messages.0.content.0.text").String()
	var inputs []map[string]any
	switch {
	case strings.Contains(task, "This is the follow-up pass."):
		for _, c := range comment.FindAllStringSubmatch(task, -1) {
			inputs = append(inputs, followUp(task, c[1], c[3], c[2] == "Unchanged"))
		}
	case strings.Contains(task, "This is the checks pass of a resubmission."):
		for _, door := range sentence.FindAllStringSubmatch(strings.Join(added.FindAllString(task, -1), "\n"), -1) {
			inputs = append(inputs, finding(door))
		}
	case !strings.Contains(task, "resubmission"):
		return Doors(r)
	}
	if inputs == nil || r.Turn() > 0 {
		return tenontest.Say("Done.")
	}
	calls := []tenontest.Block{tenontest.Call(review.LookupTool, `{"section":"404.2.3"}`)}
	for _, in := range inputs {
		calls = append(calls, tenontest.Call(review.RecordTool, in))
	}
	return tenontest.Reply(calls...)
}

func followUp(task, number, door string, isUnchanged bool) map[string]any {
	in := map[string]any{"verdict": review.Complies, "explanation": "The door is gone."}
	if isUnchanged {
		in = map[string]any{"verdict": review.DoesNotComply, "explanation": "The door is as it was."}
	} else if now := regexp.MustCompile(`\[\d+\] Door ` + door + ` .*`).FindString(task); now != "" {
		in = finding(sentence.FindStringSubmatch(now))
	}
	switch {
	case in["verdict"] == review.Complies:
		in["outcome"] = review.Resolved
	case isUnchanged:
		in["outcome"] = review.StillOpen
	default:
		in["outcome"] = review.WronglyFixed
	}
	in["comment"], _ = strconv.Atoi(number)
	in["response"] = regexp.MustCompile(`Door ` + door + `:.*`).FindString(task)
	return in
}
