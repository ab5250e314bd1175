package main

import (
	"cmp"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A headline is the first line of a record.
type headline struct {
	style cli.Style
	label string
	notes []string
}

func headed(style cli.Style, label string, notes ...string) headline {
	return headline{style, label, notes}
}

// headline words the records that are about the run as a whole.
func (t *runTimeline) headline(r tenon.Record) headline {
	kind := string(r.Kind)
	switch r.Kind {
	case tenon.KindOpening:
		return headed(cli.Bold, kind, r.Model)
	case tenon.KindUpgrade:
		return headed(cli.Bold, "upgraded", r.Model, "a new model, system prompt or tools from here on")
	case tenon.KindFork:
		return headed(cli.Bold, "forked", "from "+shellWord(r.ForkedFrom), "all of the above is a copy, whose approvals and cost do not count")
	case tenon.KindPost:
		return headed(cli.Bold, "posted", "a user's message, for the model's next request")
	case tenon.KindReply:
		return t.replyHeadline(r)
	case tenon.KindCancel:
		return headed(cli.Red, "cancelled", decidedBy(r))
	case tenon.KindVerdict:
		if r.Denied {
			return headed(cli.Red, "denied by a hook", "the run stops until the next message")
		}
		return headed(cli.Green, "allowed by a hook", "the next request")
	case tenon.KindGate:
		return headed(cli.Bold, kind, "stricter rules, as the tool has changed")
	case tenon.KindRewind:
		return headed(cli.Bold, kind, "the last exchange is left out from here on")
	case tenon.KindStrip:
		return headed(cli.Bold, kind, "thinking that the API refused is left out from here on")
	case tenon.KindFlatten:
		return headed(cli.Bold, "flattened", "late results are sent as plain messages from here on")
	case tenon.KindSummary:
		if r.Unsent {
			return headed(cli.Yellow, "failed summary", r.StopReason, "the history stays as it was")
		}
		return headed(cli.Bold, kind, "it stands for all of the above from here on")
	case tenon.KindRemote:
		return headed(cli.Bold, kind, "the service that keeps the history has named it")
	}
	if len(r.Calls) == 1 {
		return t.callHeadline(r, r.Calls[0])
	}
	return headed(cli.Bold, kind)
}

// replyHeadline names the model only if it is not the run's, as after a fallback.
func (t *runTimeline) replyHeadline(r tenon.Record) headline {
	h := headed(cli.Bold, "reply", r.StopReason)
	if r.Partial {
		h = headed(cli.Bold, "part of a reply", r.StopReason, "to be continued")
	} else if r.Unsent {
		h = headed(cli.Yellow, "discarded reply", r.StopReason)
	}
	if r.Model != "" && !strings.HasPrefix(r.Model, t.model) { // an alias is answered with its dated id
		h.notes = append(h.notes, "by "+r.Model)
	}
	return h
}

// callHeadline words the records that are about one call.
func (t *runTimeline) callHeadline(r tenon.Record, call tenon.Call) headline {
	name := t.name(call)
	switch r.Kind {
	case tenon.KindHold:
		return headed(cli.Yellow, "held by a hook", name, "a person has to decide")
	case tenon.KindEdit:
		return headed(cli.Yellow, "edited", name)
	case tenon.KindApproval:
		if r.Denied {
			return headed(cli.Red, "denied", name, decidedBy(r))
		}
		return headed(cli.Green, "approved", name, decidedBy(r))
	case tenon.KindStart:
		return headed(cli.Bold, "started", name)
	case tenon.KindSuspend:
		if call.Child != "" {
			return headed(cli.Yellow, "suspended", name, "its sub-agent waits")
		}
		return headed(cli.Yellow, "suspended", name)
	case tenon.KindProgress:
		if countsSubAgent(r) {
			return headed(cli.Bold, "sub-agent's usage", name)
		}
	case tenon.KindWake:
		if call.Child != "" {
			return headed(cli.Bold, "woken", name, "its sub-agent can go on")
		}
		return headed(cli.Bold, "woken", name, "its handler is to run again")
	case tenon.KindDetach:
		return headed(cli.Bold, "left running", name, "the model goes on without its result")
	case tenon.KindArrival:
		return headed(cli.Bold, "delivered", name, "the model gets its result now")
	case tenon.KindResult:
		return resultHeadline(r, name)
	}
	return headed(cli.Bold, string(r.Kind), name)
}

func resultHeadline(r tenon.Record, name string) headline {
	h := headed(cli.Bold, "result", name)
	if result := r.Calls[0].Result; result.Unknown {
		h.style, h.label = cli.Yellow, "unknown outcome"
	} else if result.IsError {
		h.style, h.label = cli.Red, "error"
	}
	if r.Unsent {
		h.notes = append(h.notes, "too late for the model")
	}
	return h
}

func decidedBy(r tenon.Record) string { return "by " + cmp.Or(r.Decision.By, "(no name)") }
