// Package tenontest is a stand-in for Claude's Messages API, for testing agents
// with no key and no network.
//
// It is a real HTTP server, so the code under test runs unchanged with the
// official client, streamed or not. The model's side is a script:
//
//	srv := tenontest.NewServer(t,
//		tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)),
//		tenontest.Say("Bring a coat."),
//	)
//	client := srv.Client()
//
// Each request takes the next [Turn]. Afterwards, [Server.Requests] shows what
// was sent, and [Request.Results] what the tools answered. A turn made by [Func]
// can depend on the request.
//
// # It is strict
//
// The server refuses what the real API is known to refuse, in much the same
// words: a call with no result, an empty text block, a schema outside strict
// mode's subset, thinking whose earlier history has changed, and so on. The
// rules follow the request's model, its anthropic-version and, for a client of
// Bedrock or Vertex, its cloud. A refused request takes no turn,
// and fails the test when it ends.
//
// # Faults
//
// [Fail] is an HTTP error, to which [Turn.ErrorCode] adds a code and the paths of
// the blocks at fault. [Turn.Drop], [Turn.Truncate], [Turn.Stall] and
// [Turn.Error] break a reply after its blocks. [Turn.Stop] sets any stop
// reason, [Call] sends broken JSON if given some, [RawBlock] sends what no
// client knows yet, and [Wait] holds a stream at a chosen point, so that a test
// of timing needs no sleep.
//
// # Turns that span requests
//
// [Incomplete] and [Turn.Resumable] cut a reply so that a token continues it,
// [CodeCall] is a call from the model's code, [WaitCall] waits for the calls in
// [Request.Running], and [Summary] answers a request for compaction. The server
// checks the requests that follow each of them.
//
// # Usage is simulated
//
// Token counts are estimated at four bytes a token, and the prompt cache is
// simulated by its documented rules. That shows whether requests keep a
// cacheable prefix. It does not predict a bill.
//
// # Managed Agents
//
// The server also has the endpoints for agents, environments and sessions that
// custom tools need. A session takes its replies from the same script, so one
// test serves an agent from tenon.New and one from managed.New.
//
// # Record and replay
//
// A [Recorder] captures a client's traffic, without its key, as a [Recording].
// [Recording.Script] replays it, and says where a request first differs.
//
// The package shares no code with the agent loop that it judges, and does not
// import testing: a program can use it through [Start].
package tenontest
