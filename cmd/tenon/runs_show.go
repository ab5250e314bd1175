package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/store"
)

// A runReport is what "tenon runs show" prints.
type runReport struct {
	ID       string            `json:"id"`
	State    tenon.State       `json:"state"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Text     string            `json:"text"`
	Empty    bool              `json:"empty,omitzero"`
	Warnings []string          `json:"warnings,omitempty"`
	Pending  []tenon.Call      `json:"pending,omitempty"`
	Usage    tenon.Usage       `json:"usage"` // since the last message, as in a run's result
	Total    tenon.Usage       `json:"total"`
	History  []tenon.Record    `json:"history"`
}

func runsShowCommand(location *string) *cobra.Command {
	var full, asJSON bool
	cmd := &cobra.Command{
		Use:     "show RUN",
		Short:   "Show a run's messages, calls, durations, tokens and cost",
		Example: "  tenon runs show order-17\n  tenon runs show order-17 --json",
		Args:    argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := openStoredRun(cmd.Context(), *location, args[0])
			if err != nil {
				return err
			}
			defer run.store.Close()
			res := run.Result()
			report := runReport{
				ID: run.ID(), State: stateOf(res), Metadata: run.Metadata(),
				Text: res.Text, Empty: res.Empty, Warnings: res.Warnings, Pending: res.Pending,
				Usage: res.Usage, Total: res.Total, History: run.History(),
			}
			// Only the store knows that a limit stopped it.
			page, err := run.store.List(cmd.Context(), &store.ListOptions{ID: run.ID()})
			if err != nil {
				return err
			}
			found := page.Conversations
			isCurrent := len(found) == 1 && found[0].Records == len(report.History)
			if isCurrent && !res.Empty {
				report.State = found[0].State
			}
			if asJSON {
				return cli.JSON(cmd.OutOrStdout(), report)
			}
			t := runTimeline{out: bufio.NewWriter(cmd.OutOrStdout()), terminal: cmd.OutOrStdout(), full: full}
			t.report(report)
			fmt.Fprint(t.out, describePendingCalls(*location, run.ID(), res.Pending))
			fmt.Fprint(t.out, describeEmptyRun(*location, run, res))
			return t.out.Flush()
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "do not shorten long text")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, in full")
	return cmd
}

// describeEmptyRun says why a run has no answer, if it needs a message to go on.
func describeEmptyRun(location string, run *storedRun, res *tenon.Result) string {
	if !res.Empty {
		return ""
	}
	why := "The run has no message to answer."
	if answered(run.History()) {
		why = "The model ended its turn without a word."
	}
	if run.Metadata()[metaAgentFile] == "" && !run.onFleet() {
		return "\n" + why + " It goes on when its program sends a message.\n"
	}
	return "\n" + why + " To go on: " + (&session{store: location}).resumeLine(run.ID()) + " MESSAGE\n"
}

// A runTimeline prints a history. What models, tools and users wrote is always
// indented, so that it cannot pass for an entry.
type runTimeline struct {
	out      *bufio.Writer
	terminal io.Writer // under out
	full     bool
	day      string
	numbers  map[string]int // of calls, by id
	scripts  map[string]int // of the server calls that run code, by id
}

func (t *runTimeline) report(r runReport) {
	fmt.Fprintf(t.out, "Run    %s\nState  %s\nUsage  %s\n", shellWord(r.ID), shellWord(string(r.State)), cli.Usage(r.Total))
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		fmt.Fprintf(t.out, "Meta   %s=%s\n", shellWord(key), shellWord(r.Metadata[key]))
	}
	t.numbers, t.scripts = map[string]int{}, map[string]int{}
	for _, record := range r.History {
		t.record(record)
	}
}

func (t *runTimeline) record(r tenon.Record) {
	style, label, notes := cli.Bold, string(r.Kind), []string{}
	switch r.Kind {
	case tenon.KindOpening:
		notes = append(notes, r.Model)
	case tenon.KindReply:
		notes = append(notes, r.StopReason)
		if r.Partial {
			label, notes = "part of a reply", append(notes, "to be continued")
		} else if r.Unsent {
			style, label = cli.Yellow, "discarded reply"
		}
	case tenon.KindGate:
		notes = append(notes, "stricter rules, as the tool has changed")
	case tenon.KindApproval:
		if style, label = cli.Green, "approved"; r.Denied {
			style, label = cli.Red, "denied"
		}
		notes = append(notes, t.name(r.Calls[0]), "by "+cmp.Or(r.Decision.By, "(no name)"))
	case tenon.KindStart:
		label, notes = "started", append(notes, t.name(r.Calls[0]))
	case tenon.KindResult:
		if result := r.Calls[0].Result; result.Unknown {
			style, label = cli.Yellow, "unknown outcome"
		} else if result.IsError {
			style, label = cli.Red, "error"
		}
		if notes = append(notes, t.name(r.Calls[0])); r.Unsent {
			notes = append(notes, "too late for the model")
		}
	case tenon.KindRewind:
		notes = append(notes, "the last exchange is left out from here on")
	case tenon.KindStrip:
		notes = append(notes, "thinking that the API refused is left out from here on")
	case tenon.KindSummary:
		if r.Unsent {
			style, label, notes = cli.Yellow, "failed summary", append(notes, r.StopReason, "the history stays as it was")
		} else {
			notes = append(notes, "it stands for all of the above from here on")
		}
	case tenon.KindRemote:
		notes = append(notes, "the service that keeps the history has named it")
	}
	if d := r.Duration; d >= time.Millisecond {
		notes = append(notes, d.Round(time.Millisecond).String())
	} else if d > 0 {
		notes = append(notes, "<1ms")
	}
	if r.Usage.Tokens() > 0 {
		notes = append(notes, cli.Usage(r.Usage))
	}
	t.entry(r.Time, style.Paint(t.terminal, label), notes)

	t.blocks(r.Content, r.Calls)
	t.text(r.Decision.Reason)
	t.text(r.Fault)
	for _, warning := range r.Warnings {
		t.text("warning: " + warning)
	}
	for _, call := range r.Calls {
		switch r.Kind {
		case tenon.KindReply, tenon.KindGate:
			t.text("→ " + t.name(call) + t.caller(call) + " " + string(call.Input))
		case tenon.KindResult:
			t.blocks(call.Result.Content, nil)
		}
	}
}

func (t *runTimeline) entry(at time.Time, label string, notes []string) {
	if day := at.Local().Format("Monday 2006-01-02 (MST)"); day != t.day {
		t.day = day
		fmt.Fprintf(t.out, "\n%s\n", day)
	}
	fmt.Fprint(t.out, at.Local().Format(time.TimeOnly), "  ", label)
	for _, note := range notes {
		if note != "" {
			fmt.Fprint(t.out, " · ", cli.Line(note, 200))
		}
	}
	fmt.Fprintln(t.out)
}

// name numbers the calls, since their ids are too long to match by eye.
func (t *runTimeline) name(call tenon.Call) string {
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
	const indent, maxLines, maxCharacters = "          ", 12, 800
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
