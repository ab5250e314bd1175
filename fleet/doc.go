// Package fleet runs an agent's conversations on many machines, with Temporal.
//
// Give every process the same [tenon.Config], with a store that they share, such as
// PostgreSQL. Workers call [Fleet.Work]. Any process submits a conversation, and
// waits for it or leaves:
//
//	f, err := fleet.New(temporalClient, cfg, nil)
//	c, err := f.Submit(ctx, "Refund order 7.", &tenon.StartOptions{ID: "ticket-42"})
//	res, err := c.Wait(ctx)
//
// The journal in the store stays the only record of a conversation, so every
// promise of package tenon holds. Temporal only sees to it that some worker is
// taking the next [tenon.Conversation.Step]: it has a workflow for each
// conversation that has work to do, and its history has ids but no content. A
// conversation that is done or waits for an approval or a job has no workflow running.
package fleet
