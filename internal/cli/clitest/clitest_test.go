package clitest

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func shop() *cobra.Command {
	root, sell := &cobra.Command{Use: "shop"}, &cobra.Command{Use: "sell ITEM", Args: cobra.ExactArgs(1)}
	sell.Flags().IntP("count", "n", 1, "")
	root.AddCommand(sell)
	return root
}

func TestExamplesAreParsed(t *testing.T) {
	for line, valid := range map[string]bool{
		`KEY=1 shop sell "a red bell" -n 2 > receipt.txt`: true,
		`echo hello`:               true,
		`shop sell a red bell`:     false,
		`shop sell bell --cuont 2`: false,
		`shop buy bell`:            false,
	} {
		if err := parse(shop(), line); valid != (err == nil) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestOnlyWhatIsGoneIsMissed(t *testing.T) {
	released, next := strings.Join(listing(shop()), "\n"), shop()
	sell := next.Commands()[0]
	sell.Flags().Bool("gift", false, "")
	if gone := missing(released, listing(next)); gone != nil {
		t.Errorf("after an addition: %q", gone)
	}
	sell.ResetFlags()
	sell.Flags().String("count", "", "")
	if gone := missing(released, listing(next)); !slices.Equal(gone, []string{"shop sell --count int", "shop sell -n for --count"}) {
		t.Errorf("after a change: %q", gone)
	}
}
