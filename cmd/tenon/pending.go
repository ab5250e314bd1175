package main

import (
	"fmt"
	"path"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/question"
	"github.com/tenon/tenon/tools/mcptool"
)

// isHold reports whether call stands for a message, a request or a reply that a hook holds.
func isHold(call tenon.Call) bool {
	return strings.HasPrefix(path.Base(call.ID), "hold."+call.Name+".")
}

// isNested reports whether a pending call is a sub-agent's.
func isNested(call tenon.Call) bool { return strings.Contains(call.ID, "/") }

// spellCall never shortens an input, since that is what gets approved.
func spellCall(call tenon.Call) string {
	name := shellWord(call.Name)
	if isHold(call) {
		name = "the " + name
	}
	return name + " " + cli.Safe(string(call.Input))
}

// describePendingCalls says what each call waits for, and gives the commands that end the wait.
func describePendingCalls(location, id string, pending []tenon.Call) string {
	var b strings.Builder
	for _, call := range pending {
		address := runWords(location, id) + " " + shellWord(call.ID)
		if q := mcptool.QuestionOf(call); q != nil {
			fmt.Fprintf(&b, "\nWaits for an answer: %s\n%s", spellCall(call), describeOpenQuestion(q, address))
			continue
		}
		heading, commands := "Waits for its program to answer", []string{"answer %s RESULT"}
		if call.NeedsApproval {
			heading, commands = "Waits for approval", []string{"approve %s", "deny %s"}
		} else if call.Suspended {
			heading, commands = "Suspended until its work is done", []string{"answer %s RESULT", "wake %s"}
		}
		if isNested(call) {
			heading += ", in a sub-agent"
		}
		fmt.Fprintf(&b, "\n%s: %s\n", heading, spellCall(call))
		if call.NeedsApproval && call.Reason != "" {
			fmt.Fprintf(&b, "  Reason: %s\n", cli.Line(call.Reason, maxNote))
		}
		if call.Progress != "" {
			fmt.Fprintf(&b, "  Progress: %s\n", cli.Line(question.Brief(call.Progress), maxNote))
		}
		if !call.NeedsApproval {
			b.WriteString("  To act in its program's place:\n")
		}
		for _, command := range commands {
			fmt.Fprintf(&b, "  tenon runs "+command+"\n", address)
		}
	}
	return b.String()
}

// maxNote is how many characters of a hook's reason or of a call's progress are shown.
const maxNote = 800

// withPendingCalls adds to err what the run waits for, if anything.
func withPendingCalls(err error, location, id string, pending []tenon.Call) error {
	if len(pending) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, strings.TrimSuffix(describePendingCalls(location, id, pending), "\n"))
}
