package chat

import (
	"strings"
	"sync"

	"github.com/tenon/tenon"
)

// live is what a run knows and the store does not: the replies that are arriving, and how
// the run ended. The run only ever overwrites it, and each follower reads it when its client
// is ready for more. So no follower can hold the run up, and none needs a queue.
type live struct {
	mu      sync.Mutex
	conv    *tenon.Conversation // while this process runs it
	drafts  map[string]*growing // by the id of the sub-agent's call, or "" for the agent's own
	version int                 // grows whenever the store may have more records
	isOver  bool
	err     error
	changed chan struct{} // closed at the next change; nil if no one waits for that
}

type growing struct {
	position       int
	thinking, text strings.Builder
}

// A draft is what has arrived of a reply.
type draft struct {
	position       int // the reply will be recorded there or later
	thinking, text string
}

// A glimpse is a copy of [live].
type glimpse struct {
	drafts  map[string]draft
	version int
	isOver  bool
	err     error
	changed <-chan struct{}
}

func (l *live) glimpse() glimpse {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := glimpse{version: l.version, isOver: l.isOver, err: l.err}
	if !l.isOver && l.changed == nil {
		l.changed = make(chan struct{})
	}
	g.changed = l.changed
	g.drafts = make(map[string]draft, len(l.drafts))
	for caller, d := range l.drafts {
		g.drafts[caller] = draft{d.position, d.thinking.String(), d.text.String()}
	}
	return g
}

// change calls f under the lock, and wakes the followers.
func (l *live) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

func (l *live) noteRecords() { l.change(func() { l.version++ }) }

func (l *live) setConversation(c *tenon.Conversation) {
	l.change(func() {
		l.conv, l.drafts = c, map[string]*growing{}
		l.version++
	})
}

func (l *live) conversation() *tenon.Conversation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conv
}

func (l *live) end(err error) {
	l.change(func() {
		l.isOver, l.err = true, err
		l.version++
	})
}

// take notes an event of the agent, or of the sub-agent that runs a call.
func (l *live) take(caller string, e tenon.Event) {
	if e.Kind == tenon.EventChild {
		l.take(nestedID(caller, e.Call.ID), *e.Child)
		return
	}
	l.change(func() {
		switch e.Kind {
		case tenon.EventText:
			l.draft(caller, e.Position).text.WriteString(e.Text)
		case tenon.EventThinking:
			l.draft(caller, e.Position).thinking.WriteString(e.Text)
		case tenon.EventReply, tenon.EventDiscard, tenon.EventMessage, tenon.EventEnd: // a cancel gives only the last two
			delete(l.drafts, caller)
			l.version++
		default:
			l.version++
		}
	})
}

func (l *live) draft(caller string, position int) *growing {
	if l.drafts[caller] == nil {
		l.drafts[caller] = &growing{position: position}
	}
	return l.drafts[caller]
}
