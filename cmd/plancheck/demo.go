package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/plancheck/demo"
	"github.com/tenon/tenon/internal/plancheck/review"
)

func demoCommand() *cobra.Command {
	var exportDir string
	var asJSON, showReport, serve bool
	var server *serveFlags
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Review a sample report with a scripted model: no key, no network",
		Example: "  plancheck demo\n  plancheck demo --serve\n  plancheck demo --export letters",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if serve {
				return server.serve(cmd, true)
			}
			if name := server.given(); name != "" {
				return fmt.Errorf("--%s applies only with --serve", name)
			}
			if showReport {
				_, err := cmd.OutOrStdout().Write(demo.Request().Data)
				return err
			}
			return withScratch(cmd, func(svc *review.Service) error { return runDemo(cmd, svc, exportDir, asJSON) })
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the review as JSON")
	cmd.Flags().BoolVar(&showReport, "report", false, "print the sample report, and review nothing")
	cmd.Flags().StringVar(&exportDir, "export", "", "also write a comment letter, CSV and JSON to this `folder`")
	cmd.Flags().BoolVar(&serve, "serve", false, "show the review in a web page; --addr, the model and its limits are then as for serve")
	server = addServeFlags(cmd)
	for _, other := range []string{"json", "report", "export"} {
		cmd.MarkFlagsMutuallyExclusive("serve", other)
	}
	return cmd
}

func runDemo(cmd *cobra.Command, svc *review.Service, exportDir string, asJSON bool) error {
	out := newPage(cmd.OutOrStdout())
	log := out
	if asJSON {
		log = newPage(cmd.ErrOrStderr())
	}
	log.text(plain, "This demo reviews the structural report of an invented project. The model's side is a script, "+
		"which makes mistakes on purpose. The tool loop, searches, lookups and checks really run.")

	model := demo.Start(0)
	defer model.Close()
	rev, err := runReview(cmd.Context(), svc, log, demo.Request(), review.RunOptions{Client: model.Client})
	if err != nil {
		return err
	}
	if !asJSON {
		out.review(rev)
	} else if err := cli.JSON(out.w, rev); err != nil {
		return err
	}

	refused := 0
	for _, step := range rev.Steps {
		if step.Refused {
			refused++
		}
	}
	log.blank()
	log.text(plain, fmt.Sprintf("The program refused %d of the model's %d calls and told it why: see REFUSED above.", refused, len(rev.Steps)))
	log.hang(cli.Dim, "  the web page        ", plain, "plancheck demo --serve")
	log.hang(cli.Dim, "  the comment letter  ", plain, "plancheck demo --export FOLDER")
	log.hang(cli.Dim, "  your own report     ", plain, "ANTHROPIC_API_KEY=... plancheck review REPORT")
	return exportAll(log, svc, exportDir, rev)
}
