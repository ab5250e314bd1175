package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func callCommand() *cobra.Command {
	var (
		file            agentFlags
		approve, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Run one of an agent file's tools, with no model",
		Long: `Run one of an agent file's tools, with no model, and print what a model would get.

The input is {} by default, and "-" reads it from standard input. The exit status is
1 if the result is an error, and 3 if the call needs an approval that it did not get.`,
		Example: `  tenon call read_file '{"path": "todo.md"}'`,
		Args:    cobra.MatchAll(strayAgentFile, argCount(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			agent, err := file.loadTools(cmd)
			if err != nil {
				return err
			}
			defer agent.Close()
			tool, err := agent.Tool(args[0])
			if err != nil {
				return err
			}
			tool = agent.Limited(tool)
			input := strings.Join(args[1:], "")
			if input == "-" {
				if input, err = readStdinText(ctx, cmd.InOrStdin()); err != nil {
					return err
				}
			} else if stdinStateOf(cmd.InOrStdin()) == stdinHasData {
				printWarning(cmd.ErrOrStderr(), "standard input has data that was not read: give - as the input to use it")
			}
			if text := strings.TrimSpace(input); text != "" && text[0] != '{' {
				return fmt.Errorf(`the input must be a JSON object, such as '{"name": "value"}'; "tenon tools %s" shows its keys`, args[0])
			}
			req := tenon.CallRequest{Input: []byte(input)}
			if approve {
				req.Approval = new(localDecision(""))
			}
			call, err := tool.Call(ctx, req)
			if errors.Is(err, tenon.ErrPending) && call.Suspended {
				return &cli.Exit{Status: exitWaiting, Err: fmt.Errorf(`%s has begun, and waits for a person: only a stored run can go on from there, so use "tenon run"`, call.Name)}
			}
			if t := terminalOf(cmd); errors.Is(err, tenon.ErrPending) && t != nil {
				if approved, _, asking := t.askApproval(ctx, call); approved {
					req.Approval = new(localDecision(""))
					call, err = tool.Call(ctx, req)
				} else if asking != nil && !errors.Is(asking, io.EOF) {
					return asking
				}
			}
			if errors.Is(err, tenon.ErrPending) {
				if asJSON {
					if err := cli.JSON(cmd.OutOrStdout(), call); err != nil {
						return err
					}
				}
				return &cli.Exit{Status: exitWaiting, Err: fmt.Errorf("%s was not run, as it needs approval: --approve gives it", call.Name)}
			} else if err != nil {
				return err
			}
			return printCallResult(cmd, call, asJSON)
		},
	}
	file.register(cmd, defaultAgentFile)
	cmd.Flags().BoolVar(&approve, "approve", false, "approve the call, if it needs that")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the call and its whole result as JSON")
	return cmd
}

func printCallResult(cmd *cobra.Command, call tenon.Call, asJSON bool) error {
	var lines []string
	for _, block := range call.Result.Content {
		if block.Type() == "text" {
			lines = append(lines, strings.TrimSuffix(block.Text(), "\n"))
		} else {
			lines = append(lines, "["+block.Type()+": --json prints it]")
		}
	}
	text := strings.Join(lines, "\n")
	var err error
	switch {
	case asJSON:
		err = cli.JSON(cmd.OutOrStdout(), call)
	case call.Result.IsError:
		return errors.New(strings.TrimPrefix(text, "Error: "))
	default:
		_, err = fmt.Fprintln(cmd.OutOrStdout(), cli.Safe(text))
	}
	if err == nil && call.Result.IsError {
		return &cli.Exit{Status: 1}
	}
	return err
}
