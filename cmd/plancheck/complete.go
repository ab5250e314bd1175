package main

import (
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/score"
)

var completions = map[string]cli.Source{
	"ID":          reviewIDs,
	"NAME":        codeNames,
	"--code":      codeNames,
	"CASE":        caseNames,
	"--cloud":     cli.Values(cloud.Names()...),
	"--format":    cli.Values("html", "csv", "json"),
	"--language":  cli.Values("en", "fr"),
	"--passes":    cli.Values(passNames...),
	"--resubmits": reviewIDs,
	"DECISION":    cli.Values(decisionWords...),
}

func reviewIDs(cmd *cobra.Command, _ []string) (ids []string, err error) {
	err = withExistingService(cmd, func(svc *review.Service) error {
		list, err := svc.List()
		for _, r := range list {
			ids = append(ids, r.ID)
		}
		return err
	})
	return ids, err
}

func codeNames(cmd *cobra.Command, _ []string) (names []string, err error) {
	err = withExistingService(cmd, func(svc *review.Service) error {
		list, err := svc.Library().List(cmd.Context())
		for _, code := range list {
			names = append(names, code.Name)
		}
		return err
	})
	return names, err
}

func caseNames(*cobra.Command, []string) (names []string, err error) {
	cases, err := score.Cases()
	for _, c := range cases {
		names = append(names, c.Name)
	}
	return names, err
}

// withExistingService is like withService, but uses a scratch folder in place of
// one that plancheck has never written to.
func withExistingService(cmd *cobra.Command, f func(*review.Service) error) error {
	dir, err := dataDir(cmd)
	if err != nil {
		return err
	}
	if databases, _ := fs.Glob(os.DirFS(dir), "*.db"); len(databases) == 0 {
		return withScratch(cmd, f)
	}
	return withFolder(cmd, dir, f)
}
