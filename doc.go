// Package tenon gives Claude tools written in Go, and runs them safely.
//
// A tool is a function with a name and a description. Claude asks for it, Tenon
// checks the input and runs it, and the result goes back until Claude answers:
//
//	agent, err := tenon.New(tenon.Config{Tools: []*tenon.Tool{
//		tenon.Func("get_weather", "Get today's weather for a city.", getWeather, tenon.ReadOnly()),
//	}})
//	res, err := agent.Run(ctx, "Do I need a coat in Denver?")
//	fmt.Println(res.Text)
//
// # Promises
//
//   - A conversation can always go on. However a run ends, the next request is
//     well-formed and no recorded work is lost.
//   - A handler sees only valid input, checked against the whole schema, with
//     numbers exact.
//   - A call's side effect happens at most once, and never for a reply that was cut,
//     refused or retried.
//   - Nothing is unbounded, and a limit never looks like success.
//   - What the API sent goes back unchanged, including blocks and fields that are
//     unknown today, unless the API would refuse it.
//
// # Tools
//
// [Func] derives a tool from a typed function, [Raw] takes a hand-written schema,
// and [Declare] leaves the running to the caller. Say what a tool does to the
// world with [ReadOnly] or [Idempotent]: it decides what runs side by side, and what
// may run again after a crash. [NeedsApproval] holds a call for a person.
//
// # Conversations
//
// An [Agent] is immutable and serves any number of conversations. A [Conversation]
// is an append-only journal, and what to do next is a function of that journal
// alone. So it can be run to its answer ([Conversation.Send]), watched
// ([Conversation.Stream]), stepped ([Conversation.Step]) or, with a [Store], picked
// up by another process ([Agent.Load]), all with the same behaviour. [Ask] returns the
// answer as a Go value, and [Conversation.Follow] watches a run that goes on elsewhere.
//
// # Conversations that live
//
// While a conversation runs, any process can [Conversation.Post] a message, decide a call
// or [Conversation.Stop]. A handler can [Suspend] its call for a job that takes hours, and
// [Agent.AsTool] makes a sub-agent. [Conversation.Upgrade] brings a new prompt or model to a
// conversation that exists, and [Hooks] guard and redact what passes through it.
//
// # How a run ends
//
// A nil error means that the run is done. [ErrPending] means that calls wait for a
// person or for the caller. A [*LimitError] reports one of the [Limits], which are on
// by default; a [*ReplyError], a reply that was refused or cut short; and an
// [*APIError], a request that failed after its retries. After any of them the
// [Result] is there to read, and the conversation can go on.
//
// # Other packages
//
// Package tenontest has a strict stand-in for the API, to test agents without a key.
// Packages store/sqlite and store/postgres keep conversations, and those under tools
// make tools of existing systems. Packages managed and fleet run the same tools on
// Anthropic's Managed Agents and on Temporal.
package tenon
