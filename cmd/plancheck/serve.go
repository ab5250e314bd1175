package main

import (
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/guard"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/web"
)

// samplePace makes the sample's review last about 13 seconds: long enough to watch.
const samplePace = 350 * time.Millisecond

type serveFlags struct {
	*modelFlags
	addr  string
	guard guard.Guard
}

func addServeFlags(cmd *cobra.Command) *serveFlags {
	s := &serveFlags{modelFlags: addModelFlags(new(cobra.Command)), guard: guard.FromEnv("plancheck")} // a set of their own, for given
	s.guard.AddrFlag(s.set, &s.addr, "127.0.0.1:7526")
	cmd.Flags().AddFlagSet(s.set)
	return s
}

// given returns the name of one of the flags that was set, or "".
func (s *serveFlags) given() (name string) {
	s.set.VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			name = f.Name
		}
	})
	return name
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Review reports in a web page",
		Example: "  plancheck serve --max-cost 2",
		Long: `Serve shows each report beside its findings, to accept, edit, dismiss and export them.
It resumes the reviews that were interrupted.

It answers only this machine. If PLANCHECK_TOKEN is set, it may listen on any address,
and asks each visitor for that token.`,
		Args: takes(0, 0),
	}
	flags := addServeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd, false) }
	return cmd
}

// serve runs until it is interrupted. The demo keeps to a folder of its own, so that
// it can be restarted and yet never resumes a review that costs money elsewhere.
func (s *serveFlags) serve(cmd *cobra.Command, isDemo bool) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := web.CheckAddress(s.addr, s.guard.Token); err != nil {
		return err
	}
	// With no model the server still shows the sample. Outside the demo, a cloud that was named must work.
	noModel := s.connect(cmd.Context())
	if noModel != nil && !isDemo && !errors.Is(noModel, cli.ErrNoModel) {
		return noModel
	}
	dir, err := dataDir(cmd)
	if err != nil {
		return err
	}
	if isDemo {
		dir = filepath.Join(dir, "demo")
	}
	listener, err := guard.Listen(s.addr)
	if err != nil {
		return err
	}
	defer listener.Close()

	return withFolder(cmd, dir, func(svc *review.Service) error {
		cfg := web.Config{
			Model: s.model, Passes: s.passes(), WholeBytes: s.wholeBytes, PartBytes: s.partBytes,
			Run: s.options(), NoModel: noModel,
			Token: s.guard.Token, Pace: samplePace, Log: log.New(cmd.ErrOrStderr(), "", 0),
		}
		server := web.New(svc, cfg)
		defer server.Close()
		path := "/"
		if past, _ := svc.List(); isDemo && len(past) == 0 {
			if path, err = server.StartSample(cmd.Context()); err != nil {
				return err
			}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Open %s%s\n", guard.URL(listener), path)
		cfg.Log.Printf("Reviews are kept in %s. Press Ctrl-C to stop.", cli.Safe(dir))
		if cfg.NoModel != nil {
			cfg.Log.Printf("Only the sample can be reviewed, because %v.", cfg.NoModel)
		}
		return server.Serve(cmd.Context(), listener)
	})
}
