package chat

import (
	"encoding/json"
	"slices"

	"github.com/tenon/tenon"
)

// A hold is a step that a hook has asked a person about: a message, a request or a reply.
type hold struct {
	step *call
	post *message // if the step is a message
}

// takeHold leaves out the step's input, which may be the text that is withheld.
func (t *transcript) takeHold(th *thread, step tenon.Call) {
	h := &hold{step: t.newCall(th, step, nil)}
	h.step.input = json.RawMessage("{}")
	if step.Name == "message" {
		h.post = th.posts[len(th.posts)-1]
	}
	th.holds = append(th.holds, h)
}

// decideHold acts on the decision on a step, which has no result of its own.
func (t *transcript) decideHold(th *thread, step *call) {
	i := slices.IndexFunc(th.holds, func(h *hold) bool { return h.step == step })
	h := th.holds[i]
	th.holds = slices.Delete(th.holds, i, i+1)
	t.finish(th, step, &tenon.CallResult{})
	t.endHold(th, h, !step.isDenied())
}

// withdrawHolds ends the holds that a cancel, a rewind or an added message has left with no
// decision. No record names those, so it goes by what has become of each.
func (t *transcript) withdrawHolds(th *thread) {
	holds := th.holds
	th.holds = nil
	for _, h := range holds {
		if t.outlasts(th, h.step) {
			th.holds = append(th.holds, h)
			continue
		}
		t.finish(th, h.step, &tenon.CallResult{IsError: true})
		t.endHold(th, h, false)
	}
}

// outlasts reports whether a step still waits, or is decided by a record that has not been taken.
func (t *transcript) outlasts(th *thread, step *call) bool {
	isIt := func(p tenon.Call) bool { return nestedID(idOf(th.caller), p.ID) == step.id }
	decidesIt := func(r tenon.Record) bool { return r.Kind == tenon.KindApproval && isIt(r.Calls[0]) }
	return slices.ContainsFunc(th.conv.Result().Pending, isIt) || slices.ContainsFunc(th.unread, decidesIt)
}

// endHold shows what was held, or forgets it.
func (t *transcript) endHold(th *thread, h *hold, isApproved bool) {
	if h.post != nil && !isApproved {
		th.posts = slices.DeleteFunc(th.posts, func(m *message) bool { return m == h.post })
	}
	if h.step.name != "reply" {
		return
	}
	withheld := th.withheld
	th.withheld = nil
	if isApproved && withheld != nil {
		t.takeReply(th, withheld[0])
		for _, result := range withheld[1:] {
			t.takeAboutCall(th, result)
		}
	}
}
