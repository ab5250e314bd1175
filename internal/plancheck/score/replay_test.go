package score_test

// Each .jsonl file in testdata holds the replies of a Claude model that reviewed one submission,
// answering through a relay, not the API. A line is one reply: an array in which a string
// is text and an object is a call. The parts ran one at a time.
//
// The files hold no sentence of a code. Where the model copied five words or more, "{{12 8f3a01bc}}"
// stands for the 12 words, in a result before it, whose SHA-256 starts with those digits.

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
	"github.com/tenon/tenon/tenontest"
)

// A call is one of the model's, which a test may change before it is sent.
type call struct {
	Name  string
	Input map[string]any
}

// A player gives the recorded replies in order.
type player struct {
	t       *testing.T
	replies []string
	change  func(*call)
	shown   []byte // the words of every result so far, each followed by a space
	starts  []int  // of those words
}

var reference = regexp.MustCompile(`\{\{(\d+) ([0-9a-f]{8})\}\}`)

func (p *player) reply(r *tenontest.Request) tenontest.Turn {
	for _, result := range r.Results() {
		for word := range strings.FieldsSeq(result.Text) {
			p.starts, p.shown = append(p.starts, len(p.shown)), append(p.shown, word+" "...)
		}
	}
	if len(p.replies) == 0 {
		return tenontest.Fail(400, "the recording has ended")
	}
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(reference.ReplaceAllStringFunc(p.replies[0], p.words)), &items); err != nil {
		p.t.Error(err)
	}
	p.replies = p.replies[1:]
	var blocks []tenontest.Block
	for _, item := range items {
		var text string
		var c call
		if json.Unmarshal(item, &text) == nil {
			blocks = append(blocks, tenontest.Text(text))
		} else if json.Unmarshal(item, &c) == nil {
			p.change(&c)
			blocks = append(blocks, tenontest.Call(c.Name, c.Input))
		}
	}
	return tenontest.Reply(blocks...)
}

// words returns what a reference stands for, as the inside of a JSON string.
func (p *player) words(ref string) string {
	m := reference.FindStringSubmatch(ref)
	n, _ := strconv.Atoi(m[1])
	want, _ := hex.DecodeString(m[2])
	starts := append(slices.Clip(p.starts), len(p.shown))
	for i := len(p.starts) - n; i >= 0; i-- {
		words := p.shown[starts[i] : starts[i+n]-1]
		if sum := sha256.Sum256(words); bytes.HasPrefix(sum[:], want) {
			quoted, _ := json.Marshal(string(words))
			return string(quoted[1 : len(quoted)-1])
		}
	}
	p.t.Errorf("the model quoted %s, which it is no longer shown", ref)
	return ""
}

func replay(t *testing.T, svc *review.Service, c score.Case, change func(*call)) *review.Review {
	t.Helper()
	return replayAs(t, svc, review.Request{Files: c.Files, Codes: c.Codes, Limits: review.Limits{Parallel: 1}}, c.Name, change)
}

func replayAs(t *testing.T, svc *review.Service, req review.Request, recording string, change func(*call)) *review.Review {
	t.Helper()
	data, err := os.ReadFile("testdata/" + recording + ".jsonl")
	check(t, err)
	p := &player{t: t, replies: strings.Split(strings.TrimSpace(string(data)), "\n"), change: change}
	model := tenontest.NewServer(t, tenontest.Func(p.reply).Forever())
	sum, err := svc.Create(t.Context(), req)
	check(t, err)
	check(t, svc.Run(t.Context(), sum.ID, review.RunOptions{Client: model.Client().Options}))
	r, err := svc.Load(t.Context(), sum.ID)
	check(t, err)
	if r.Status != review.Complete || len(p.replies) > 0 {
		t.Fatalf("the review is %s, with %d replies left", r.Status, len(p.replies))
	}
	return r
}

// tallies.json has what the replies score today. When a call that was refused comes to be
// accepted, the model's mending of it is refused instead, so the counts of refusals and of figures computed may drift.
func TestRecordedReviews(t *testing.T) {
	data, err := os.ReadFile("testdata/tallies.json")
	check(t, err)
	var tallies map[string]score.Tally
	check(t, json.Unmarshal(data, &tallies))
	svc := withCodes(t, submissions(t))
	for _, c := range submissions(t) {
		t.Run(c.Name, func(t *testing.T) {
			grade, err := c.Grade(replay(t, svc, c, func(*call) {}))
			if err != nil || grade.Tally != tallies[c.Name] {
				t.Errorf("got %+v, %v\nwant %+v\n%s", grade.Tally, err, tallies[c.Name], strings.Join(grade.Mistakes, "\n"))
			}
		})
		t.Run(c.Name+" made wrong", func(t *testing.T) { testWrongFindings(t, svc, c) })
	}
}

var firstDigit = regexp.MustCompile(`^\d`)

// testWrongFindings spoils each finding that compares a quoted figure, in one of four ways by turns.
func testWrongFindings(t *testing.T, svc *review.Service, c score.Case) {
	opposite := map[any]any{"complies": "does_not_comply", "does_not_comply": "complies"}
	spoilers := []func(in map[string]any){
		func(in map[string]any) { in["verdict"], in["action"] = opposite[in["verdict"]], "Correct it." },
		func(in map[string]any) { in["provided"] = fmt.Sprint("97", in["provided"]) },
		func(in map[string]any) { in["section_quote"] = fmt.Sprint("in no case ", in["section_quote"]) },
		func(in map[string]any) { in["limit"] = fmt.Sprint("97", in["limit"]) },
	}
	var spoiled []map[string]any // for each call, its input if it was spoiled
	count := 0
	r := replay(t, svc, c, func(c *call) {
		in := c.Input
		comparesText := firstDigit.MatchString(fmt.Sprint(in["provided"])) && firstDigit.MatchString(fmt.Sprint(in["limit"])) && in["diagram"] == nil
		if c.Name != review.RecordTool || !comparesText || opposite[in["verdict"]] == nil {
			spoiled = append(spoiled, nil)
			return
		}
		spoilers[count%len(spoilers)](in)
		spoiled = append(spoiled, in)
		count++
	})
	if count < len(spoilers) || len(r.Steps) != len(spoiled) {
		t.Fatalf("%d of %d calls were spoiled, and there are %d steps", count, len(spoiled), len(r.Steps))
	}
	for i, step := range r.Steps {
		if spoiled[i] != nil && !step.Refused {
			t.Errorf("accepted: %v", spoiled[i])
		}
	}
	t.Logf("%d wrong findings", count)
}
