package tenon

import (
	"iter"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/journal"
)

// A meter carries usage from agents that run inside tools up to the conversation
// that called them, and that conversation's limits down to them.
type meter struct {
	delegated bool // its conversation is a sub-agent's, whose caller records its usage by call

	mu       sync.Mutex
	limits   journal.Limits
	parent   *meter
	recorded journal.Usage            // in the journal since the last user message
	nested   journal.Usage            // not in the journal yet
	children map[*meter]journal.Usage // of the sub-agents that are at work, since they began
}

// attach prepares m for a run with the given limits, inside the handler whose scope is
// caller, if that is not nil. A call back into a conversation that is waiting for it
// would make a loop, so then m keeps the parent that it has.
func (m *meter) attach(caller *scope, limits journal.Limits) {
	var parent *meter
	if caller != nil {
		parent = caller.meter
	}
	isLoop := slices.Contains(slices.Collect(parent.chain()), m)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limits = limits
	if !isLoop {
		m.parent = parent
	}
}

// chain returns m, which may be nil, and then its callers.
func (m *meter) chain() iter.Seq[*meter] {
	return func(yield func(*meter) bool) {
		for next := m; next != nil && yield(next); {
			next = next.caller()
		}
	}
}

func (m *meter) caller() *meter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.parent
}

// chargeCallers adds what a request of m's conversation took to those that called it.
func (m *meter) chargeCallers(u journal.Usage) {
	callee := m
	for caller := range m.caller().chain() {
		caller.charge(callee, u)
		callee = caller
	}
}

func (m *meter) charge(callee *meter, u journal.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !callee.delegated {
		m.nested = m.nested.Add(u)
		return
	}
	if m.children == nil {
		m.children = map[*meter]journal.Usage{}
	}
	m.children[callee] = m.children[callee].Add(u)
}

// dropChildren forgets the sub-agents' usage, once the journal is about to have it.
func (m *meter) dropChildren() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.children)
}

func (m *meter) ofChildren() journal.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sumOfChildren()
}

// sumOfChildren is ofChildren for a caller that holds mu.
func (m *meter) sumOfChildren() (sum journal.Usage) {
	for _, u := range m.children {
		sum = sum.Add(u)
	}
	return sum
}

// reached returns the limit of m that forbids a request, or nil. The caller holds mu.
func (m *meter) reached(unpriced bool) *journal.Reached {
	limits := m.limits
	limits.Unpriced = unpriced
	used := m.recorded.Add(m.nested).Add(m.sumOfChildren())
	return limits.Spent(used)
}

// check returns the error for a limit that forbids the next request of m's conversation.
// If unpriced is set, its model has no price.
func (m *meter) check(unpriced bool) error {
	m.mu.Lock()
	reached := m.reached(unpriced)
	m.mu.Unlock()
	if reached != nil {
		return limitError(reached)
	}
	return m.checkCallers(unpriced)
}

// checkCallers is like check, for the limits of the conversations that called m's.
func (m *meter) checkCallers(unpriced bool) error {
	for caller := range m.caller().chain() {
		if reached := caller.admit(unpriced); reached != nil {
			return limitError(reached)
		}
	}
	return nil
}

// admit returns the limit of m that forbids a nested agent's request, or nil.
func (m *meter) admit(unpriced bool) *journal.Reached {
	m.mu.Lock()
	defer m.mu.Unlock()
	reached := m.reached(unpriced)
	if reached != nil && reached.Unpriced {
		m.nested.Unpriced = true // which stops this run too, though the handler may hide the error
	}
	return reached
}

func (m *meter) unrecorded() journal.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.nested
}

// setRecorded notes the usage that the journal has since the last user message.
func (m *meter) setRecorded(u journal.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recorded = u
}

// forget notes that the journal has taken in some of the nested agents' usage.
func (m *meter) forget(moved journal.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.nested == moved {
		m.nested = journal.Usage{} // Minus would keep Unpriced
	} else {
		m.nested = m.nested.Minus(moved)
	}
}
