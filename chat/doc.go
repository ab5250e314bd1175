// Package chat serves an agent to people in a browser.
//
//	handler, err := chat.New(agent, chat.Options{
//		User: func(r *http.Request) (chat.User, error) { return signedIn(r) },
//	})
//	...
//	err = http.ListenAndServe("localhost:8080", handler)
//
// The handler speaks two protocols: the UI message stream of the AI SDK, for useChat, at
// /api/chat, and AG-UI at /ag-ui. Under /api/runs it lists conversations and takes
// decisions on their calls. With [Options.Page] it also serves a page that uses all this.
//
// The journal is the truth. Of what a client sends, only its last message, its decisions on
// calls that wait, and the results of [Options.BrowserTools] count.
//
// A run outlives its request. Any number of processes can serve one store: one of them runs
// a conversation, any can show it, and another takes over if the first dies. The process that
// runs it shows a reply word by word, and the others show it whole.
//
// docs/reference/chat-protocols.md has the routes, and what each client gets.
package chat
