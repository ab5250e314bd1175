// Package mcptool joins Tenon to the Model Context Protocol, in both directions.
//
// [Connect] turns the tools of an MCP server, a program or a URL, into Tenon tools.
// [NewServer] offers any Tenon tools to MCP clients, over standard input and output
// or HTTP. Numbers stay exact both ways.
package mcptool
