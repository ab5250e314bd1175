package chat

import (
	"net/http"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/question"
)

// A timeline is a conversation's records, for a supervisor.
type timeline struct {
	ID     string      `json:"id"`
	User   string      `json:"user"`
	Parent string      `json:"parent,omitzero"` // of a sub-agent's conversation
	State  tenon.State `json:"state"`
	Total  tenon.Usage `json:"total"`
	Steps  []step      `json:"steps"`
}

// A step is a record, without the system prompt, files, data or the text of errors.
type step struct {
	Kind     tenon.Kind    `json:"kind"`
	Time     time.Time     `json:"time"`
	Duration time.Duration `json:"duration,omitzero"`
	Usage    tenon.Usage   `json:"usage,omitzero"`
	Model    string        `json:"model,omitzero"`
	Text     string        `json:"text,omitzero"`
	Files    int           `json:"files,omitzero"`
	Calls    []stepCall    `json:"calls,omitempty"`
	By       string        `json:"by,omitzero"`
	Reason   string        `json:"reason,omitzero"`
	Denied   bool          `json:"denied,omitzero"`
	Failed   bool          `json:"failed,omitzero"`
	Unsent   bool          `json:"unsent,omitzero"` // the model is not sent it
	Posted   bool          `json:"posted,omitzero"` // it delivers an earlier step's message
}

type stepCall struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Input string `json:"input,omitzero"`
	Child string `json:"child,omitzero"` // the id of its sub-agent's conversation
}

func (h *Handler) getTimeline(w http.ResponseWriter, r *http.Request, user User) error {
	c, err := h.load(r.Context(), r.PathValue("id"), user.oversees)
	if err != nil {
		return err
	}
	res := c.Result()
	parent := c.Parent()
	t := timeline{ID: c.ID(), User: c.Metadata()[userKey], Parent: parent, State: res.State, Total: res.Total}
	decides := user.decides(c.Metadata())
	for _, record := range c.History() {
		if record.Withheld && !decides {
			record.Content, record.Calls = nil, nil
		}
		t.Steps = append(t.Steps, stepOf(record))
	}
	return writeJSON(w, t)
}

func stepOf(r tenon.Record) step {
	s := step{
		Kind: r.Kind, Time: r.Time, Duration: r.Duration, Usage: r.Usage, Model: r.Model,
		By: r.Decision.By, Reason: r.Decision.Reason, Denied: r.Denied, Unsent: r.Unsent || r.Rewound, Posted: r.Posted,
	}
	var shown []tenon.Block
	switch r.Kind {
	case tenon.KindReply:
		s.Text = textOf(r.Content, "")
	case tenon.KindUser, tenon.KindPost:
		shown = r.Content
	case tenon.KindProgress, tenon.KindSuspend:
		s.Text = question.Brief(r.Note)
	case tenon.KindResult:
		s.Text = failureOf(r.Calls[0].Result)
		s.Failed = s.Text != ""
		if !s.Failed {
			shown = r.Calls[0].Result.Content
		}
	}
	if shown != nil {
		text, files := split(shown)
		s.Text, s.Files = text, len(files)
	}
	for _, c := range r.Calls {
		sc := stepCall{ID: c.ID, Name: c.Name, Child: c.Child}
		if r.Kind == tenon.KindReply || r.Kind == tenon.KindEdit {
			sc.Input = indent(c.Input)
		}
		s.Calls = append(s.Calls, sc)
	}
	return s
}
