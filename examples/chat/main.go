// Chat is a streaming conversation with a tool. The weather figures are sample data.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"unicode"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/examples/internal/weather"
)

var model = flag.String("model", tenon.DefaultModel, "the model to ask")

func main() {
	flag.Parse()
	ctx := context.Background()
	forecast := tenon.Func("get_forecast", "Returns a city's forecast. Use it for the days after today.", weather.Forecast, tenon.ReadOnly())
	agent, err := tenon.New(tenon.Config{Model: *model, Tools: []*tenon.Tool{forecast}})
	if err != nil {
		log.Fatal(err)
	}
	chat, err := agent.Start(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	lines := bufio.NewScanner(os.Stdin)
	for fmt.Print("> "); lines.Scan(); fmt.Print("> ") {
		// After any error the conversation can go on.
		if err := answer(ctx, chat, lines.Text()); err != nil {
			show("[%v]\n", err)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}

func answer(ctx context.Context, chat *tenon.Conversation, question string) error {
	if err := chat.Add(ctx, question); err != nil {
		return err
	}
	for event, err := range chat.Stream(ctx) {
		if err != nil {
			return err
		}
		switch event.Kind {
		case tenon.EventText:
			show("%s", event.Text)
		case tenon.EventDiscard:
			show("\n[ignore the above: %s]\n", event.Text)
		case tenon.EventCall:
			show("\n[%s %s]\n", event.Call.Name, event.Call.Input)
		case tenon.EventEnd:
			show("\n[$%.4f so far]\n", event.Result.Total.Dollars)
		}
	}
	return nil
}

// show prints without the control characters that would let a model drive the terminal.
func show(format string, args ...any) {
	fmt.Print(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, fmt.Sprintf(format, args...)))
}
