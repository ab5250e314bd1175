// Floor is the least that a client without message threads can cost: it posts
// ready-made bytes of about the right size, and discards the reply.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/bench/internal/work"
)

func main() {
	work.Main(func(w work.Work) (work.Converse, error) {
		const definitionBytes, blockBytes = 260, 200
		var history []byte
		var ends []int
		for i := range w.Tools {
			history = fmt.Appendf(history, "%*q", definitionBytes, work.ToolName(i))
		}
		for turn := range w.Turns {
			ends = append(ends, len(history))
			history = append(history, strings.Repeat("Some words. ", w.Deltas)...)
			for i := range w.CallMillis {
				history = append(history, strings.Repeat(" ", blockBytes+w.InputBytes)...)
				history = append(history, work.Marker(turn*len(w.CallMillis)+i, w.InputBytes)+strings.Repeat("x", w.ResultBytes)...)
			}
		}
		slowest := time.Duration(slices.Max(w.CallMillis)) * time.Millisecond // it comes first, and starts at once
		return func(context.Context) (string, error) {
			var ready time.Time
			for _, end := range ends {
				time.Sleep(time.Until(ready))
				ready = time.Now().Add(slowest)
				if err := post(w.URL, history[:end]); err != nil {
					return "", err
				}
			}
			return work.Answer, nil
		}, nil
	})
}

func post(url string, body []byte) error {
	res, err := work.HTTP.Post(url+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("the mock answered %s", res.Status)
	}
	_, err = io.Copy(io.Discard, res.Body)
	return err
}
