package journal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/rawjson"
)

// Import applies the records of a history, given as the JSON of the API's messages.
// Thinking is left out, since it is signed for another opening. Nothing in the history
// runs: a call that has no result gets one that says that its outcome is unknown.
func (j *Journal) Import(messages []byte, room Room) error {
	list := rawjson.View(messages)
	if !list.IsArray() {
		return errors.New("the history is not a list of messages")
	}
	room.TurnBytes = -1 // the model has seen these results whole
	for i, m := range list.Array() {
		blocks := importedBlocks(m.Get("content"))
		var err error
		switch role := m.Get("role").Str; {
		case slices.ContainsFunc(blocks, func(b content.Block) bool { return b.Type() == "" }):
			err = errors.New("a block has no type")
		case role == "user":
			err = j.importUser(blocks, room)
		case role != "assistant":
			err = fmt.Errorf("its role is %.40q, and only user and assistant can be imported", role)
		case len(j.History.Entries) == 0:
			err = errors.New("a history must begin with a user's message")
		default:
			err = j.importReply(blocks)
		}
		if err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	return j.applyAll(j.abandonAll())
}

// importedBlocks leaves out thinking, and the cache markers, which the agent places itself.
func importedBlocks(value gjson.Result) []content.Block {
	if value.Type == gjson.String {
		return []content.Block{content.Text(value.Str)}
	}
	var blocks []content.Block
	for _, element := range value.Array() {
		raw, _ := sjson.Delete(element.Raw, "cache_control") // it fails only on a bad path
		if b := content.Raw([]byte(raw)); !b.IsThinking() {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (j *Journal) importUser(blocks []content.Block, room Room) error {
	var rest []content.Block
	for _, b := range blocks {
		if b.Type() != "tool_result" {
			rest = append(rest, b)
		} else if err := j.importResult(b, room); err != nil {
			return err
		}
	}
	if content.Encode(rest...) == nil {
		return nil
	}
	r, err := j.message(rest, nil, room)
	if err != nil {
		return err
	}
	return j.applyAll(append(j.abandonAll(), r))
}

func (j *Journal) importResult(b content.Block, room Room) error {
	id := b.Get("tool_use_id").Str
	if !j.isOpen(id) {
		return fmt.Errorf("the result for %.80q follows no such call, or is its second", id)
	}
	o := j.calls[id].Returned(importedBlocks(b.Get("content")), nil)
	j.Fit([]*Outcome{o}, room)
	if o.Failed { // an import loses nothing in silence
		return fmt.Errorf("the result for %s: %s", id, content.JoinText(o.Blocks, " "))
	}
	o.Failed = b.Get("is_error").Bool() || b.Get("status").Str == "failed"
	return j.Apply(o.Record(id))
}

func (j *Journal) importReply(blocks []content.Block) error {
	r := &Record{Kind: KindReply, Stop: "end_turn", Content: content.Encode(blocks...)}
	for _, b := range blocks {
		if b.Type() != "tool_use" {
			continue
		}
		input := b.Get("input")
		p := planOf(Arrival{Block: b, Input: []byte(input.Raw)})
		if !legalID.MatchString(p.ID) || j.calls[p.ID] != nil || !input.IsObject() {
			return fmt.Errorf("the call %.80q has an id that is illegal or taken, or its input is no object", p.ID)
		}
		r.Stop = "tool_use"
		r.Plans = append(r.Plans, p)
	}
	return j.applyAll(append(j.abandonAll(), r))
}

func (j *Journal) abandonAll() []*Record {
	var records []*Record
	for c := range j.Unfinished {
		records = append(records, unknownOutcome("the imported history has no result for it").Record(c.ID))
	}
	return records
}
