package agentfile

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/yamlfile"
)

type file struct {
	Name        string          `key:"name" env:"public" doc:"Keeps agents that share a store apart: only a file with this name can go on with its runs."`
	Model       string          `key:"model" env:"public" doc:"The model's id. The default is claude-sonnet-5-5."`
	Fallbacks   []string        `key:"fallbacks" env:"public" doc:"Other models to ask, in order, when one is overloaded or gone."`
	AutoUpgrade bool            `key:"auto_upgrade" env:"public" doc:"Whether a stored run takes this file's model, system prompt and tools at its next message."`
	Cloud       string          `key:"cloud" env:"public" doc:"The service that runs the model: anthropic, bedrock, mantle, aws, vertex, googlecloud or foundry. The default is $TENON_CLOUD, or else anthropic."`
	System      string          `key:"system" doc:"The system prompt."`
	SystemFile  string          `key:"system_file" env:"public" doc:"A text file that holds the system prompt."`
	Output      output          `key:"output" doc:"A JSON Schema that every answer must match, or a .json file that holds it."`
	Tools       []anySource     `key:"tools" doc:"Where the tools come from."`
	Limits      limits          `key:"limits" doc:"Bounds on the work that one message can cause."`
	MaxTokens   int64           `key:"max_tokens" env:"public" doc:"The most tokens in one reply. The default is 16,000."`
	ToolSearch  string          `key:"tool_search" env:"public" enum:"on off auto" doc:"Whether tools stay out of the prompt until the model searches for them. With auto, the default, a large catalogue does."`
	CompactAt   int             `key:"compact_at" env:"public" doc:"Have the API summarize the history when the prompt passes this many tokens, at least 50,000."`
	Price       *price          `key:"price" doc:"What the model costs, if Tenon does not know."`
	Betas       []string        `key:"betas" doc:"Beta features of the API to turn on."`
	Params      json.RawMessage `key:"params" doc:"More fields of each request as the API spells them, such as thinking, output_config or server tools."`
}

// limits converts to [tenon.Limits], so the compiler keeps the two alike.
type limits struct {
	Turns   int           `key:"turns,unlimited" env:"public" doc:"Replies of the model. The default is 50."`
	Tokens  int64         `key:"tokens,unlimited" env:"public" doc:"Tokens read and written. The default is 10 million."`
	Dollars float64       `key:"dollars" env:"public" doc:"Cost by the price table. By default there is no limit."`
	Time    time.Duration `key:"time,unlimited" env:"public" doc:"Time spent on requests and calls. The default is 1h."`
	Repeats int           `key:"repeats,unlimited" env:"public" doc:"Replies in a row that make only the same failing calls. The default is 4."`

	Concurrency int           `key:"concurrency" env:"public" doc:"Read-only calls at once. The default is 8."`
	CallTime    time.Duration `key:"call_time" env:"public" doc:"Time for one call. The default is 2m."`
	ResultBytes int           `key:"result_bytes,unlimited" env:"public" doc:"Text in one result. The default is 100,000."`
	TurnBytes   int           `key:"turn_bytes,unlimited" env:"public" doc:"Text in all the results of one reply. The default is 400,000."`

	Attempts int           `key:"attempts" env:"public" doc:"Tries of one request. The default is 5."`
	Backoff  time.Duration `key:"backoff" env:"public" doc:"The wait before the second try. The default is 500ms."`
	MaxWait  time.Duration `key:"max_wait" env:"public" doc:"The longest wait that the API can ask for. The default is 1m."`
	Silence  time.Duration `key:"silence" env:"public" doc:"Time without a byte from the API before a try is given up. The default is 5m."`
}

type price struct {
	Input  float64 `key:"input,required" doc:"US dollars for a million tokens read."`
	Output float64 `key:"output,required" doc:"US dollars for a million tokens written."`
}

func (l *loader) build(ctx context.Context, f *file) {
	cfg := launch.Config{Name: f.Name, Model: l.model(), System: f.System, AutoUpgrade: f.AutoUpgrade}
	if _, err := cloud.Named(f.Cloud); err != nil {
		l.Fail(l.at(&f.Cloud), "%v", err)
	}
	l.agent.Cloud = cmp.Or(l.Cloud, f.Cloud)
	if f.SystemFile != "" {
		var err error
		if cfg.System, err = textfile.Read(l.path(f.SystemFile), yamlfile.MaxFile); err != nil {
			l.Fail(l.at(&f.SystemFile), "%v", err)
		} else if f.System != "" {
			l.Fail(l.at(&f.SystemFile), "both system and system_file are set: keep one")
		}
	}
	cfg.AnswerSchema = l.answerSchema(&f.Output)
	if p := l.price(); p != nil {
		cfg.Prices = map[string]tenon.Price{cfg.Model: {Input: p.Input, Output: p.Output}}
	}
	cfg.Params.MaxTokens, cfg.Params.Betas = f.MaxTokens, f.Betas

	// The library has the rules. Asking it after each setting tells which one is at fault.
	accepted := func(setting any) bool {
		_, err := launch.Agent(cfg)
		if err != nil {
			l.Fail(l.at(setting), "%s", inFileTerms(err.Error()))
		}
		return err == nil
	}
	if cfg.Limits = tenon.Limits(f.Limits); !accepted(&f.Limits.Dollars) {
		return
	}
	if !l.checkFallbacks(cfg, f) {
		return
	}
	cfg.Fallbacks = f.Fallbacks
	fields := extraFields(f.Params)
	if len(fields) > maxParams {
		l.Fail(l.at(&f.Params), "params has more than %d fields", maxParams)
		return
	}

	l.limits, l.system = cfg.Limits, cfg.System
	groups := l.groupTools(func(s *anySource) (_ []*tenon.Tool, err error) {
		s.tools, err = s.open(ctx, l)
		return s.tools, err
	})
	if len(l.Faults) > 0 {
		return
	}
	cfg = l.withTools(cfg, groups)
	if !accepted(&f.Tools) {
		return
	}
	// After the tools, since one that the API defines needs its handler among them.
	if cfg.Params.SetExtraFields(fields); !accepted(&f.Params) {
		return
	}
	if cfg.CompactAt = f.CompactAt; cfg.CompactAt != 0 {
		accepted(&f.CompactAt)
	}
	l.agent.Config = cfg
}

// withTools returns cfg with the tools of groups, and a note in its prompt on those that are deferred.
func (l *loader) withTools(cfg launch.Config, groups [][]*draft) launch.Config {
	search := l.file.ToolSearch
	if l.NoToolSearch || search != "on" && !strings.Contains(cfg.Model, "claude") { // local servers lack it
		search = "off"
	}
	if note := deferTools(groups, search); note != "" {
		cfg.System = strings.TrimLeft(strings.TrimRight(cfg.System, "\n")+"\n\n"+note, "\n")
	}
	cfg.Tools, cfg.SubAgents = nil, nil
	for _, group := range groups {
		for _, t := range group {
			cfg.Tools = append(cfg.Tools, t.finish())
			if s, ok := t.source.(*agentSource); ok {
				s.sub.Options = append(s.sub.Options, t.options...)
				cfg.SubAgents = append(cfg.SubAgents, s.sub)
			}
		}
	}
	return cfg
}

// model returns the one that the agent asks first. A sub-agent that names none has its caller's.
func (l *loader) model() string {
	if l.parent != nil {
		return cmp.Or(l.file.Model, l.parent.model())
	}
	stored := l.StoredModel
	if l.file.AutoUpgrade {
		stored = ""
	}
	return cmp.Or(l.Model, stored, l.file.Model, tenon.DefaultModel)
}

// price returns what this file, or a caller's with the same model, says that the model costs.
func (l *loader) price() *price {
	if l.file.Price == nil && l.parent != nil && l.parent.model() == l.model() {
		return l.parent.price()
	}
	return l.file.Price
}

// checkFallbacks reports whether the file's fallbacks can be added to cfg, which is valid.
func (l *loader) checkFallbacks(cfg launch.Config, f *file) bool {
	for _, model := range f.Fallbacks {
		if strings.TrimSpace(model) == "" {
			l.Fail(l.at(&f.Fallbacks), "a fallback is empty: give a model's id")
			return false
		}
		cfg.Fallbacks = []string{model}
		if _, err := launch.Agent(cfg); err != nil {
			remedy := strings.NewReplacer("add one to Config.Prices", "price is only the first model's, so take out the limit or this fallback")
			l.Fail(l.at(&f.Fallbacks), "%s", inFileTerms(remedy.Replace(err.Error())))
			return false
		}
	}
	return true
}

// maxParams is far more than a request has. The client encodes them in quadratic time.
const maxParams = 100

func extraFields(params json.RawMessage) map[string]any {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(params, &raw) // it is an object, or empty
	fields := map[string]any{}
	for key, value := range raw {
		fields[key] = value
	}
	return fields
}
