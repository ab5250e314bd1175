package tenon

import "sync"

// A meter carries usage from agents that run inside tools up to the conversation
// that called them, and that conversation's limits down to them.
type meter struct {
	limits *Limits

	mu       sync.Mutex
	parent   *meter
	recorded Usage // in the journal since the last user message
	nested   Usage // not in the journal yet
}

func (m *meter) charge(u Usage) {
	for m != nil {
		m.mu.Lock()
		m.nested = m.nested.Add(u)
		parent := m.parent
		m.mu.Unlock()
		m = parent
	}
}

// check returns the error for a limit that m or one of its callers has reached.
func (m *meter) check() error {
	for m != nil {
		m.mu.Lock()
		err, parent := m.limits.spent(m.recorded.Add(m.nested)), m.parent
		m.mu.Unlock()
		if err != nil {
			return err
		}
		m = parent
	}
	return nil
}

// attach makes parent the meter of m's caller. A call back into a conversation
// that is waiting for it would make a loop, and is left out.
func (m *meter) attach(parent *meter) {
	for p := parent; p != nil; p = p.caller() {
		if p == m {
			return
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.parent = parent
}

func (m *meter) caller() *meter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.parent
}

func (m *meter) unrecorded() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.nested
}

// settle notes that the journal now stands at recorded, and has taken in moved.
func (m *meter) settle(recorded, moved Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.recorded = recorded; m.nested == moved {
		m.nested = Usage{}
	} else {
		m.nested = m.nested.minus(moved)
	}
}
