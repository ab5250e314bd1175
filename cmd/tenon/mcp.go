package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

func mcpCommand() *cobra.Command {
	var (
		file    agentFlags
		address string
		ask     bool
	)
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve an agent file's tools to MCP clients",
		Long: `Serve an agent file's tools to MCP clients, on standard input and output or over HTTP.

A call that needs approval is refused, unless --ask-client has the client ask its
user. Over HTTP, if TENON_MCP_TOKEN is set, each request must bring it as a bearer
token; an address beyond loopback needs one.`,
		Example: "  claude mcp add notes -- tenon mcp -f /path/to/agent.yaml --ask-client",
		Args:    cobra.MatchAll(strayAgentFile, argCount(0, 0)),
		RunE: func(cmd *cobra.Command, _ []string) error {
			agent, err := file.loadTools(cmd)
			if err != nil {
				return err
			}
			defer agent.Close()
			var tools []*tenon.Tool
			held := 0
			for _, t := range agent.Config.Tools {
				if tools = append(tools, agent.Limited(t)); t.Info().NeedsApproval && !ask {
					held++
				}
			}
			token := os.Getenv("TENON_MCP_TOKEN")
			server, err := mcptool.NewServer(tools, &mcptool.ServerOptions{AskClient: ask, Token: token})
			if err != nil {
				return err
			}
			if held > 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "Calls to %s will be refused for want of approval: pass --ask-client, or set approval: never in the file.\n", counted(held, "tool"))
			}
			if address != "" {
				err = serveMCPOverHTTP(cmd, server, address, token != "")
			} else {
				err = server.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			}
			if cmd.Context().Err() != nil {
				return nil // that is how a server is told to stop
			}
			return err
		},
	}
	file.register(cmd, defaultAgentFile)
	file.NoToolSearch = true
	cmd.Flags().StringVar(&address, "http", "", "serve streamable HTTP at this `address`, such as localhost:8080")
	cmd.Flags().BoolVar(&ask, "ask-client", false, "trust the client to ask its user about calls that need approval")
	return cmd
}

func serveMCPOverHTTP(cmd *cobra.Command, handler http.Handler, address string, hasToken bool) error {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return fmt.Errorf("--http takes an address such as localhost:8080: %w", err)
	}
	if !addr.IP.IsLoopback() && !hasToken {
		return errors.New("anyone who can reach that address could use the tools: set TENON_MCP_TOKEN, or listen on localhost")
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Serving MCP at http://%s\n", listener.Addr())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(cmd.Context(), func() { server.Close() })()
	return server.Serve(listener)
}
