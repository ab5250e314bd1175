// Package reviewtest has a scripted model for tests that need reviews of many
// different reports. It knows one rule, and reads one kind of sentence.
package reviewtest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

var sentence = regexp.MustCompile(`Door \w+ opens (\d+ in|some way) clear\.`)

// Doors reviews sentences such as "Door 7 opens 30 in clear." and "Door 8 opens
// some way clear." against section 404.2.3, in three replies to each part. It ends any
// other pass at once, and keeps no state. Serve it with tenontest.Func(Doors).Forever().
func Doors(r *tenontest.Request) tenontest.Turn {
	doors := sentence.FindAllStringSubmatch(partOf(r), -1)
	switch {
	case len(doors) == 0 || r.Turn() > 1:
		return tenontest.Say("Done.")
	case r.Turn() == 0:
		return tenontest.Reply(tenontest.Call(review.LookupTool, `{"section":"404.2.3"}`))
	}
	var calls []tenontest.Block
	for _, door := range doors {
		calls = append(calls, tenontest.Call(review.RecordTool, finding(door)))
	}
	return tenontest.Reply(calls...)
}

// finding returns the input that records a match of sentence.
func finding(door []string) map[string]any {
	in := map[string]any{
		"report_quote": door[0], "section": "404.2.3", "section_quote": "32 inches (815 mm)",
		"verdict": review.InformationMissing, "explanation": "The door needs 32 in.",
		"exception": "None applies.", "action": "Provide 32 in.",
	}
	if width, err := strconv.Atoi(strings.TrimSuffix(door[1], " in")); err == nil {
		in["provided"], in["relation"], in["limit"], in["verdict"] = door[1], "at_least", "32 inches", review.Complies
		if width < 32 {
			in["verdict"] = review.DoesNotComply
		}
	}
	return in
}

var partRange = regexp.MustCompile(`checks pass.* passages (\d+) to (\d+)\.`)

// partOf returns the text that a request asks the model to check, if it asks that.
func partOf(r *tenontest.Request) string {
	var prompt strings.Builder
	for _, raw := range r.Messages[0].Content {
		var block struct{ Text string }
		_ = json.Unmarshal(raw, &block) // the server has checked it
		prompt.WriteString(block.Text)
	}
	if i := strings.LastIndex(prompt.String(), "<report-"); i >= 0 {
		return prompt.String()[i:]
	}
	passages := partRange.FindStringSubmatch(prompt.String())
	if passages == nil {
		return ""
	}
	last, _ := strconv.Atoi(passages[2])
	_, text, _ := strings.Cut(gjson.GetBytes(r.Body, "system.0.text").String(), "\n["+passages[1]+"]")
	text, _, _ = strings.Cut(text, fmt.Sprintf("\n[%d]", last+1))
	return text
}

// Schedule returns a Markdown report of n doors, each with about 1,000 bytes of
// other text. Every third door is too narrow.
func Schedule(n int) []byte {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "## Room %d\n\nDoor %[1]d opens %d in clear.\n\n%s\n\n", i, 30+i%3*2, strings.Repeat("The walls are painted and the floor is oak. ", 22))
	}
	return []byte(b.String())
}
