// Tenon runs with its defaults, and only the limits on turns and tokens raised.
package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/bench/internal/work"
	"github.com/tenon/tenon/store/sqlite"
)

func main() { work.Main(prepare) }

func prepare(w work.Work) (work.Converse, error) {
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(w.URL), option.WithAPIKey("dummy"), option.WithHTTPClient(work.HTTP))
	cfg := tenon.Config{Client: &client, Model: work.Model, Limits: tenon.Limits{Turns: w.Turns, Tokens: tenon.Unlimited}}
	effect := []tenon.Option{tenon.ReadOnly()}
	if w.Stored {
		store, err := sqlite.Open(context.Background(), filepath.Join(os.TempDir(), work.StoreFile))
		if err != nil {
			return nil, err
		}
		cfg.Store, effect = store, nil
	}
	for i := range w.Tools {
		cfg.Tools = append(cfg.Tools, tenon.Func(work.ToolName(i), work.Description, w.Call, effect...))
	}
	agent, err := tenon.New(cfg)
	return func(ctx context.Context) (text string, _ error) {
		c, err := agent.Start(ctx, nil)
		if err == nil {
			err = c.Add(ctx, work.Prompt)
		}
		if err != nil {
			return "", err
		}
		for event, err := range c.Stream(ctx) {
			if err != nil {
				return "", err
			}
			if event.Kind == tenon.EventText {
				text = event.Text
			}
		}
		return text, nil
	}, err
}
