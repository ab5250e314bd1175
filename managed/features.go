package managed

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/backend"
)

// checkFeatures returns a fault for each thing that cfg asks of the loop, and that a
// session could not follow. There is no telling beforehand whether a hook will change
// what it sees, so one that might come too late is refused whatever it does.
func checkFeatures(cfg tenon.Config) (faults []error) {
	refuse := func(setting, why string) {
		faults = append(faults, fmt.Errorf("%s cannot be used on Managed Agents: %s", setting, why))
	}
	if len(cfg.Fallbacks) > 0 {
		refuse("Fallbacks", "a session keeps its model, and retries it by itself; leave it out")
	}
	if cfg.AutoUpgrade {
		refuse("AutoUpgrade", "a session keeps its model and its system prompt; leave it out")
	}
	if cfg.Hooks.AfterReply != nil {
		refuse("Hooks.AfterReply", "a session stores a reply before the hook could change or deny it; check Result.Text instead")
	}
	if cfg.Hooks.BeforeCall != nil {
		refuse("Hooks.BeforeCall", "a session stores a call's input before the hook could change it; guard the tool with NeedsApprovalIf or Wrap instead")
	}
	return faults
}

// Refuse returns why a session lacks a feature. One that this package does not know is refused too.
func (*service) Refuse(f backend.Feature) error {
	switch f {
	case backend.Upgrade:
		return errors.New("managed: Upgrade cannot be used on Managed Agents: a session keeps its model and its system prompt; start a new conversation")
	case backend.Fork:
		return errors.New("managed: Fork cannot be used on Managed Agents: a session cannot be copied; start a new conversation")
	case backend.Import:
		return errors.New("managed: Import cannot be used on Managed Agents: a session cannot be given replies that it did not write; use tenon.New, or quote the history in a message")
	}
	return fmt.Errorf("managed: %s cannot be used on Managed Agents", f)
}
