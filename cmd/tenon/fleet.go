package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/launch"
)

// Where "tenon run --temporal" submitted a run.
const (
	metaTemporal  = "temporal"
	metaNamespace = "temporal_namespace"
)

// temporalTime bounds what should be one quick exchange with Temporal and a worker.
const temporalTime = 15 * time.Second

// A fleetPlace says where a fleet is.
type fleetPlace struct{ address, namespace, queue string }

// A fleetLink is a fleet with its connection, which is the caller's to close.
type fleetLink struct {
	*fleet.Fleet
	client.Client
	fleetPlace
}

// dialFleet takes TLS and credentials, and what at leaves empty, from where Temporal's
// own command does.
func dialFleet(ctx context.Context, at fleetPlace, cfg launch.Config) (*fleetLink, error) {
	opts, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("reading Temporal's settings: %w", err)
	}
	if opts.HostPort = cmp.Or(at.address, opts.HostPort); opts.HostPort == "" {
		return nil, errors.New("name the fleet's Temporal server with --temporal HOST:PORT, or in TEMPORAL_ADDRESS")
	}
	opts.Namespace = cmp.Or(at.namespace, opts.Namespace, client.DefaultNamespace)
	opts.Logger = log.NewStructuredLogger(cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)))
	ctx, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	l := &fleetLink{fleetPlace: fleetPlace{opts.HostPort, opts.Namespace, cmp.Or(at.queue, fleet.DefaultQueue)}}
	if l.Client, err = client.DialContext(ctx, opts); err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %q (is it running, and is that its HOST:PORT?): %w", l.address, err)
	}
	if l.Fleet, err = launch.Fleet(l.Client, cfg, &fleet.Options{Queue: l.queue}); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func temporalFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "temporal", "", "for a run on a fleet, Temporal's `address` (default: the one that started it, or $TEMPORAL_ADDRESS)")
}

func (r *storedRun) onFleet() bool { return r.Metadata()[fleet.QueueKey] != "" }

func errNotOnFleet(id string) error {
	return fmt.Errorf("run %s is not on a fleet, so --temporal does not apply", shellWord(id))
}

// joinFleet returns the run as its fleet has it, so that a change to it wakes a worker.
// The namespace that the run remembers holds only at the address that it remembers.
func (r *storedRun) joinFleet(ctx context.Context, address string) (*fleetRun, error) {
	if !r.onFleet() {
		return nil, errNotOnFleet(r.ID())
	}
	meta := r.Metadata()
	at := fleetPlace{address: cmp.Or(address, meta[metaTemporal]), queue: meta[fleet.QueueKey]}
	if at.address == meta[metaTemporal] {
		at.namespace = meta[metaNamespace]
	}
	l, err := dialFleet(ctx, at, readerConfig(r.store))
	if err != nil {
		return nil, err
	}
	c, err := l.Load(ctx, r.ID())
	if err != nil {
		l.Close()
		return nil, err
	}
	return &fleetRun{c, l}, nil
}

// A fleetRun is the driver of a run on a fleet.
type fleetRun struct {
	*fleet.Conversation
	link *fleetLink
}

// Stream cancels the run when ctx ends, so that Ctrl-C means what it does locally.
func (r *fleetRun) Stream(ctx context.Context) iter.Seq2[tenon.Event, error] {
	return func(yield func(tenon.Event, error) bool) {
		for e, err := range r.Follow(ctx) {
			if err != nil && ctx.Err() != nil {
				if failure := r.cancel(context.WithoutCancel(ctx)); failure != nil {
					err = failure
				}
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

var errMayGoOn = errors.New("the run may still be going on")

func (r *fleetRun) cancel(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	err := r.Cancel(ctx)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("the cancel was not confirmed within %v, so Temporal or the workers are down: %w", temporalTime, errMayGoOn)
	} else if err != nil {
		return fmt.Errorf("%w: %w", err, errMayGoOn)
	}
	return nil
}

// missingWorker says how to start a worker, if Temporal has seen none of late.
func (l *fleetLink) missingWorker(ctx context.Context) string {
	if q, err := l.DescribeTaskQueue(ctx, l.queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil || len(q.Pollers) > 0 {
		return ""
	}
	return fmt.Sprintf("The run waits for a worker in the namespace %s. Start one on the same store: tenon worker --temporal %s --queue %s",
		shellWord(l.namespace), shellWord(l.address), shellWord(l.queue))
}

// attend shows the run until its answer or, if detached, only prints its id.
func (s *session) attend(cmd *cobra.Command, r *fleetRun, detach bool) error {
	ctx := cmd.Context()
	s.onFleet = true
	if advice := r.link.missingWorker(ctx); advice != "" {
		s.note(cli.Yellow, advice)
	}
	if !detach {
		return s.converse(ctx, r, "")
	}
	if _, asJSON := s.display.(*jsonDisplay); asJSON {
		s.display.start(r.ID())
		return nil
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), cli.Safe(r.ID()))
	return err
}

// fleetFlags are those with which "tenon run" submits to a fleet.
type fleetFlags struct {
	address, queue string
	detach         bool
}

func (f *fleetFlags) register(cmd *cobra.Command) {
	f.registerPlace(cmd)
	cmd.Flags().BoolVar(&f.detach, "detach", false, "with --temporal, print the run's id and do not wait")
}

func (f *fleetFlags) registerPlace(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.address, "temporal", "", "run on the workers of the Temporal server at this `address`")
	cmd.Flags().StringVar(&f.queue, "queue", fleet.DefaultQueue, "with --temporal, the workers' task `queue`")
}

func (f *fleetFlags) check(cmd *cobra.Command) error {
	switch changed := cmd.Flags().Changed; {
	case f.address != "" && changed("managed"):
		return errors.New("choose one of --temporal and --managed")
	case f.address != "" && changed("cloud"):
		return errCloudOnFleet
	case f.address == "" && (changed("temporal") || changed("queue") || f.detach):
		return errors.New("a run on a fleet needs --temporal HOST:PORT")
	}
	return nil
}

func (f *fleetFlags) submit(cmd *cobra.Command, s *session, cfg launch.Config, prompt string, opts *tenon.StartOptions) error {
	l, err := dialFleet(cmd.Context(), fleetPlace{address: f.address, queue: f.queue}, cfg)
	if err != nil {
		return err
	}
	defer l.Close()
	// The workers have their own agent file, and its path here would make a repeat from another folder differ.
	delete(opts.Metadata, metaAgentFile)
	opts.Metadata[metaTemporal], opts.Metadata[metaNamespace] = l.address, l.namespace
	// Cut short, it could leave a run going whose id no one knows. Ctrl-C cancels it afterwards.
	c, err := l.Submit(context.WithoutCancel(cmd.Context()), prompt, opts, s.attachments...)
	if err != nil {
		return err
	}
	s.attachments = nil
	return s.attend(cmd, &fleetRun{c, l}, f.detach)
}
