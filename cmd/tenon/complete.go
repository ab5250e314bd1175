package main

import (
	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/storeurl"
)

// Tools are not completed, since loading an agent file starts its MCP servers.
var completions = map[string]cli.Source{
	"RUN":     newestRuns,
	"CALL":    waitingCalls,
	"--cloud": cli.Values(cloud.Names()...),
	"--state": cli.Values("running", "waiting", "done", "stopped"),
}

func newestRuns(cmd *cobra.Command, _ []string) (ids []string, err error) {
	s, err := storeurl.OpenReadOnly(cmd.Context(), cmd.Flag("store").Value.String())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	page, err := s.List(cmd.Context(), nil)
	for _, run := range page.Conversations {
		ids = append(ids, run.ID)
	}
	return ids, err
}

func waitingCalls(cmd *cobra.Command, args []string) (ids []string, err error) {
	run, err := readStoredRun(cmd.Context(), cmd.Flag("store").Value.String(), args[0])
	if err != nil {
		return nil, err
	}
	defer run.store.Close()
	decides := cmd.Name() == "approve" || cmd.Name() == "deny"
	for _, call := range run.Result().Pending {
		if call.NeedsApproval == decides {
			ids = append(ids, call.ID)
		}
	}
	return ids, nil
}
