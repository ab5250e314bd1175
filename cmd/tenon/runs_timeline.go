package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/question"
)

// A runTimeline prints a history. What models, tools and users wrote is always
// indented, so that it cannot pass for an entry.
type runTimeline struct {
	out      *bufio.Writer
	terminal io.Writer // under out
	full     bool
	step     int // of the last record, counted from 1
	day      string
	numbers  map[string]int             // of calls, by id
	scripts  map[string]int             // of the server calls that run code, by id
	inputs   map[string]json.RawMessage // that calls have so far, by id
	model    string                     // the run's, so far
}

func newTimeline(w io.Writer, full bool) *runTimeline {
	return &runTimeline{
		out: bufio.NewWriter(w), terminal: w, full: full,
		numbers: map[string]int{}, scripts: map[string]int{}, inputs: map[string]json.RawMessage{},
	}
}

func (t *runTimeline) record(r tenon.Record) {
	t.step++
	if r.Kind == tenon.KindOpening || r.Kind == tenon.KindUpgrade {
		t.model = r.Model
	}
	h := t.headline(r)
	notes := h.notes
	if r.Rewound {
		h.style = cli.Dim
		notes = append(notes, "left out by a rewind")
	}
	if d := r.Duration; d >= time.Millisecond {
		notes = append(notes, d.Round(time.Millisecond).String())
	} else if d > 0 {
		notes = append(notes, "<1ms")
	}
	if r.Usage.Tokens() > 0 {
		notes = append(notes, cli.Usage(r.Usage))
	}
	t.entry(r.Time, h.style.Paint(t.terminal, cli.Line(h.label, 40)), notes)

	if r.Kind != tenon.KindArrival { // which has only a heading for the model
		t.blocks(r.Content, r.Calls)
	}
	if r.Kind == tenon.KindProgress || r.Kind == tenon.KindSuspend {
		t.text(question.Brief(r.Note))
	}
	t.text(r.Decision.Reason)
	t.text(r.Fault)
	for _, warning := range r.Warnings {
		t.text("warning: " + warning)
	}
	for _, call := range r.Calls {
		t.call(r.Kind, call)
	}
}

// call prints what a record of that kind says of a call.
func (t *runTimeline) call(kind tenon.Kind, call tenon.Call) {
	switch kind {
	case tenon.KindReply, tenon.KindGate, tenon.KindFork:
		t.inputs[call.ID] = call.Input
		t.text("→ " + t.name(call) + t.caller(call) + " " + string(call.Input))
		if call.Child != "" {
			t.text("sub-agent: " + call.Child)
		}
		if call.Reason != "" {
			t.text("held by a hook: " + call.Reason)
		}
	case tenon.KindHold:
		t.text(call.Reason)
	case tenon.KindEdit:
		t.text("was: " + string(t.inputs[call.ID]))
		t.text("now: " + string(call.Input))
		t.inputs[call.ID] = call.Input
	case tenon.KindResult:
		t.blocks(call.Result.Content, nil)
	}
}

func (t *runTimeline) entry(at time.Time, label string, notes []string) {
	if day := at.Local().Format("Monday 2006-01-02 (MST)"); day != t.day {
		t.day = day
		fmt.Fprintf(t.out, "\n%s\n", day)
	}
	fmt.Fprintf(t.out, "%-3d %s  %s", t.step, at.Local().Format(time.TimeOnly), label)
	for _, note := range notes {
		if note != "" {
			fmt.Fprint(t.out, " · ", cli.Line(note, 200))
		}
	}
	fmt.Fprintln(t.out)
}

// name numbers the calls, since their ids are too long to match by eye.
func (t *runTimeline) name(call tenon.Call) string {
	if isHold(call) {
		return "the " + call.Name
	}
	if t.numbers[call.ID] == 0 {
		t.numbers[call.ID] = len(t.numbers) + 1
	}
	return fmt.Sprintf("#%d %s", t.numbers[call.ID], call.Name)
}

// caller names the server call whose code made a call, if any did.
func (t *runTimeline) caller(call tenon.Call) string {
	if call.Caller == "" {
		return ""
	}
	return " (from code " + t.script(call.Caller) + ")"
}

// script numbers the server calls that run code, apart from the calls to tools.
func (t *runTimeline) script(id string) string {
	if t.scripts[id] == 0 {
		t.scripts[id] = len(t.scripts) + 1
	}
	return fmt.Sprint(t.scripts[id])
}

// blocks leaves out the blocks that calls stand for.
func (t *runTimeline) blocks(blocks []tenon.Block, calls []tenon.Call) {
	for _, b := range blocks {
		if b.Type() == "text" {
			t.text(b.Text())
			continue
		}
		var fields struct {
			ID, Name, Title, Thinking string
			Input, Content            json.RawMessage
			Tool                      struct {
				Name       string
				Definition struct{ Name string }
			}
		}
		if data, err := b.MarshalJSON(); err == nil {
			_ = json.Unmarshal(data, &fields) // a block of an unknown shape shows only its type
		}
		switch {
		case b.Type() == "tool_use" && len(calls) > 0:
		case b.Type() == "compaction":
			t.text("[compaction] " + gjson.ParseBytes(fields.Content).Str)
		case b.Type() == "server_tool_use" && fields.Name == "code_execution":
			t.text(fmt.Sprintf("[%s] %s (code %s) %s", b.Type(), fields.Name, t.script(fields.ID), fields.Input))
		default:
			about := cmp.Or(fields.Name, fields.Title, fields.Thinking, fields.Tool.Name, fields.Tool.Definition.Name)
			t.text(fmt.Sprintf("[%s] %s %s", b.Type(), about, fields.Input))
		}
	}
}

func (t *runTimeline) text(s string) {
	const indent, maxLines, maxCharacters = "              ", 12, 800
	s = strings.TrimSpace(s)
	shown := s
	if !t.full {
		lines := strings.SplitAfterN(fmt.Sprintf("%.*s", maxCharacters, s), "\n", maxLines+1)
		shown = strings.Join(lines[:min(len(lines), maxLines)], "")
	}
	for line := range strings.Lines(cli.Safe(shown)) {
		fmt.Fprintln(t.out, strings.TrimRight(indent+line, " \n"))
	}
	if cut := len(s) - len(shown); cut > 0 {
		fmt.Fprintln(t.out, indent+cli.Dim.Paint(t.terminal, "… "+counted(cut, "more byte")+"; see --full"))
	}
}
