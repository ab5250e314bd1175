package tenon

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/journal"
)

// An Option changes how a [Tool] is offered or run.
type Option struct{ apply func(*settings) }

// ReadOnly says that the tool changes nothing. Its calls run side by side, may
// start while the reply is still streaming, and run again after a crash.
func ReadOnly() Option { return Option{func(s *settings) { s.effect = journal.ReadOnly }} }

// Idempotent says that running a call twice has the effect of running it once,
// perhaps thanks to [Scope.Key]. Calls still run alone and in order, but one that
// was interrupted runs again.
func Idempotent() Option { return Option{func(s *settings) { s.effect = journal.Idempotent }} }

// NeedsApproval holds each call until [Conversation.Approve] or [Conversation.Deny].
func NeedsApproval() Option { return Option{func(s *settings) { s.approval = true }} }

// NeedsApprovalIf holds the calls whose input, valid and with its defaults, makes
// needed return true. The call is also held if the input does not decode, or if needed
// panics or outlasts the call's timeout. A run that is cancelled does not wait for it.
func NeedsApprovalIf[In any](needed func(In) bool) Option {
	return Option{func(s *settings) {
		// Another struct would decode quietly to zero values, and let everything through.
		if in := reflect.TypeFor[In](); s.input != nil && in != s.input {
			s.faults = append(s.faults, fmt.Errorf("NeedsApprovalIf takes %v, but the input is %v", in, s.input))
		}
		s.conditions = append(s.conditions, func(input []byte) (held bool) {
			defer func() { held = recover() != nil || held }()
			var in In
			return decode(input, &in) != nil || needed(in)
		})
	}}
}

// EndsRun ends the run when a call succeeds, once the other calls of its reply
// have results, without asking the model again. [Result.Calls] has the call.
func EndsRun() Option { return Option{func(s *settings) { s.endsRun = true }} }

// Timeout bounds one call, in place of [Limits.CallTime]. It is also how long a
// conversation stays busy after a process dies in the middle of a side effect.
func Timeout(d time.Duration) Option {
	return Option{func(s *settings) {
		s.timeout = d
		if d <= 0 {
			s.faults = append(s.faults, errors.New("the Timeout must be positive"))
		}
	}}
}

// MaxResult bounds the text of one result in bytes, in place of [Limits.ResultBytes].
func MaxResult(n int) Option {
	return Option{func(s *settings) {
		s.maxResult = n
		if n <= 0 {
			s.faults = append(s.faults, errors.New("the MaxResult must be positive"))
		}
	}}
}

// Strict has the API hold the model to the schema as it writes. Keywords that
// strict mode lacks, such as minimum, move into the description and are still
// enforced here.
func Strict() Option { return Option{func(s *settings) { s.strict = true }} }

// Deferred keeps the definition out of the prompt until the model finds it with
// the API's tool search, which the agent then offers.
func Deferred() Option { return Option{func(s *settings) { s.deferred = true }} }

// Programmatic lets the model call the tool from code that it writes, as well as
// directly. The agent then offers the API's code execution. Only what that code prints
// enters the model's context, so describe the form of the result.
//
// Such a call is checked, approved and recorded like any other, and has its
// [Call.Caller] set. Its result must be text, and is never cut: past 8 MB, or the
// tool's [MaxResult], it is an error. The API waits about four minutes for it.
// A thousand batches of these calls count as one turn toward [Limits.Turns].
func Programmatic() Option { return Option{func(s *settings) { s.programmatic = true }} }

// Background lets the conversation go on when a call is suspended (see [Suspend]). The model
// is told that the call is running, later calls do not wait for it, and its result is
// sent when it comes. Until then the run ends with [ErrPending] each time that the model has
// no more to say. Where the API has them, the agent uses its running results and offers its wait tool.
func Background() Option { return Option{func(s *settings) { s.background = true }} }

// Examples shows the model some inputs. Each must marshal to valid input.
func Examples(inputs ...any) Option {
	return Option{func(s *settings) { s.examples = append(s.examples, inputs...) }}
}

// Description replaces the tool's description.
func Description(text string) Option { return Option{func(s *settings) { s.def.Description = text }} }

// Enum limits each value of type T in the input to those given, as they marshal.
// A jsonschema tag on a field wins.
func Enum[T any](values ...T) Option {
	return Option{func(s *settings) {
		list := make([]any, len(values))
		for i := range values {
			list[i] = &values[i] // MarshalText may take a pointer
		}
		if s.input == nil || len(list) == 0 {
			s.faults = append(s.faults, errors.New("an Enum needs values, and a tool whose input is a Go type"))
		}
		s.notes.Enums = with(s.notes.Enums, reflect.TypeFor[T](), list)
	}}
}

// Fields describes fields of the struct T by their Go names, wherever T is in the
// input. A desc tag wins. "tenon gen" writes it from the fields' comments.
func Fields[T any](descriptions map[string]string) Option {
	return Option{func(s *settings) {
		t := reflect.TypeFor[T]()
		if s.input == nil || t.Kind() != reflect.Struct {
			s.faults = append(s.faults, errors.New("the Fields option needs a struct, and a tool whose input is a Go type"))
			return
		}
		for _, name := range slices.Sorted(maps.Keys(descriptions)) {
			if f, _ := t.FieldByName(name); len(f.Index) != 1 {
				s.faults = append(s.faults, fmt.Errorf("the Fields option describes %s, which %v does not declare", name, t))
			}
			s.notes.Fields = with(s.notes.Fields, t, with(s.notes.Fields[t], name, descriptions[name]))
		}
	}}
}

// with returns a copy of m with one more entry, since copies of a tool share their maps.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	more := make(map[K]V, len(m)+1)
	maps.Copy(more, m)
	more[key] = value
	return more
}

// Imported says that the schema was written for some other consumer. What the
// API would refuse, such as an older draft, oneOf at the root or a key like
// "filter[id]", is rewritten for the model and restored before the input is
// checked. A pattern that needs backtracking is left for the handler to enforce.
func Imported() Option { return Option{func(s *settings) { s.imported = true }} }

// Extra adds a field to the definition that the API gets, such as
// "eager_input_streaming".
func Extra(field string, value any) Option {
	return Option{func(s *settings) { s.extra = with(s.extra, field, value) }}
}

// Wrap puts middleware around the handler, inside validation, approval, the
// timeout and the recovery from panics. The last one given is outermost.
func Wrap(middleware func(next Handler) Handler) Option {
	return Option{func(s *settings) {
		if s.handler == nil {
			s.faults = append(s.faults, errors.New("a declared tool has no handler to Wrap"))
			return
		}
		s.handler = middleware(s.handler)
		if s.handler == nil {
			s.faults = append(s.faults, errors.New("the middleware returned a nil handler"))
		}
	}}
}
