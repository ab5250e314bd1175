// Package mcptool joins Tenon to the Model Context Protocol, in both directions.
//
// [Connect] turns the tools of the server at a URL into Tenon tools, and [Start]
// those of a program:
//
//	client, err := mcptool.Start(ctx, []string{"./tickets-server"}, &mcptool.Options{Prefix: "tickets_"})
//	...
//	defer client.Close()
//	agent, err := tenon.New(tenon.Config{Tools: client.Tools()})
//
// A call that the server may have taken is never sent again. If it gets no result,
// it reports [tenon.ErrOutcomeUnknown]. The server's reports on a call go to
// [tenon.Progress], and a [Question] of the server's makes the call wait.
//
// [NewServer] offers any Tenon tools to MCP clients, over standard input and output
// or HTTP. Numbers stay exact both ways.
package mcptool
