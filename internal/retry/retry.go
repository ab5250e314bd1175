// Package retry says when to try a request to the API again, by the rules of the
// official client, whose own retries are turned off, and when to poll a store again.
package retry

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// Status reports whether a request that failed with the status may succeed later.
func Status(status int) bool {
	return status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests
}

// Told returns what an error response says of trying again, or else guess.
func Told(res *http.Response, guess bool) bool {
	if told, err := strconv.ParseBool(res.Header.Get("x-should-retry")); err == nil && res.StatusCode >= 400 {
		return told
	}
	return guess
}

// After returns the wait that a response asks for, or zero.
func After(h http.Header) time.Duration {
	const day = 24 * 60 * 60 // keeps the conversion from overflowing
	if ms, err := strconv.ParseFloat(h.Get("retry-after-ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	if s, err := strconv.ParseFloat(h.Get("retry-after"), 64); err == nil && s > 0 {
		return time.Duration(min(s, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("retry-after")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// Backoff returns first, doubled n times, less up to a quarter at random.
func Backoff(first time.Duration, n int) time.Duration {
	wait := first << n
	return wait - rand.N(wait/4+1)
}
