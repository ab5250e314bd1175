package store_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

func TestProcessesCreateOneStoreAtOnce(t *testing.T) {
	skipChildren(t)
	onEveryRoute(t, func(t *testing.T, b backend) {
		const processes = 4
		rounds := 5
		if b.name == "pgbouncer" { // each takes a database
			rounds = 1
		}
		for range rounds {
			place := b.place(t)
			gate, opener, err := os.Pipe()
			must(t, err)
			var children []*exec.Cmd
			for i := range processes {
				orders, _ := json.Marshal(orders{Place: place, ID: fmt.Sprint(i)})
				cmd := exec.CommandContext(t.Context(), os.Args[0])
				cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), childVariable+"="+string(orders)), gate, new(bytes.Buffer)
				stdout, err := cmd.StdoutPipe()
				must(t, err)
				must(t, cmd.Start())
				bufio.NewScanner(stdout).Scan()
				children = append(children, cmd)
			}
			gate.Close()
			opener.Close()
			for _, cmd := range children {
				if err := cmd.Wait(); err != nil {
					t.Errorf("%v: %s", err, cmd.Stderr)
				}
			}
			page, err := open(t, place).List(t.Context(), nil)
			if err != nil || len(page.Conversations) != processes {
				t.Fatalf("the store has %+v, %v", page, err)
			}
		}
	})
}
