package tenon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Rewind leaves the last exchange out of later requests: the user's last messages
// if they have no reply, and the last reply if the results of its calls have none.
// It is the way on after [ErrHistory], and can be repeated to go further back.
// The journal keeps everything, and the model is told which calls were left out
// and which of them had side effects.
func (c *Conversation) Rewind(ctx context.Context) error {
	return c.use(ctx, func() error {
		if len(c.journal.entries) == 0 {
			return errors.New("tenon: there is nothing to rewind")
		}
		closing, err := c.closeCalls("the conversation was rewound")
		if err != nil {
			return err
		}
		r := &record{Kind: KindRewind, Entry: c.journal.lastExchange()}
		var names []string
		for _, e := range slices.Concat(c.journal.entries[r.Entry:], c.journal.held) {
			r.Effects = append(r.Effects, e.record.Effects...)
			for _, call := range e.calls {
				names = append(names, fmt.Sprintf("%.128s", call.Name))
				r.Effects = append(r.Effects, call.sideEffect(closing)...)
			}
		}
		var note string
		if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 0 {
			note = "Your last calls to " + strings.Join(names, ", ") + " and their results were removed from this conversation. The same results may be refused again.\n"
		}
		if len(r.Effects) > 0 {
			note += "These calls are no longer shown, but were made. Do not repeat them:\n" + strings.Join(r.Effects, "\n")
		}
		r.Content = encodeBlocks(Text(note))
		return c.commit(ctx, append(closing, r)...)
	})
}

// sideEffect describes the call if it may have changed something. Its result is in
// closing if it is not recorded yet.
func (c *call) sideEffect(closing []*record) []string {
	result := c.record
	if i := slices.IndexFunc(closing, func(r *record) bool { return r.Call == c.ID }); i >= 0 {
		result = closing[i]
	}
	status := "succeeded"
	switch {
	case c.Effect == reads || result.NotRun:
		return nil
	case result.Unknown:
		status = "its outcome is unknown"
	case result.IsError:
		status = "reported an error"
	}
	return []string{fmt.Sprintf("- %s %.500s: %s", c.Name, c.Input, status)}
}
