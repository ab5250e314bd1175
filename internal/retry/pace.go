package retry

import (
	"context"
	"time"
)

// Pace returns how long to wait before polling a store again: the usual time, or up to five
// seconds if the last poll was slow. So thousands of pollers ease off a store that is
// struggling, and leave it to those who write.
func Pace(usual, lastPoll time.Duration) time.Duration {
	return max(usual, min(10*lastPoll, 5*time.Second))
}

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
