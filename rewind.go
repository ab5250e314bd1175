package tenon

import (
	"cmp"
	"context"
)

// Rewind leaves the last exchange out of later requests: the user's last messages
// if they have no reply, and the last reply if the results of its calls have none.
// It is the way on after [ErrHistory], and can be repeated to go further back.
// The journal keeps everything, and the model is told which calls were left out
// and which of them had side effects.
func (c *Conversation) Rewind(ctx context.Context) error {
	return c.use(ctx, func() error {
		if err := cmp.Or(c.checkParent(), c.checkIdle()); err != nil {
			return err
		}
		records, err := c.journal.Rewind()
		if err != nil {
			return err
		}
		if err := c.commit(ctx, records...); err != nil {
			return err
		}
		c.dismissChildren(ctx, records)
		return nil
	})
}
