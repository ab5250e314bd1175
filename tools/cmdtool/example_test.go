package cmdtool_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/cmdtool"
)

func Example() {
	type Setting struct {
		Name string `json:"name" desc:"The setting, such as GOOS"`
	}
	tool, err := cmdtool.Func[Setting]("go_env", "Get one of the Go toolchain's settings.",
		cmdtool.Command{Args: []string{"go", "env", "{name}"}, Env: []string{"GOOS=plan9"}, Dir: os.TempDir()}, tenon.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}
	for _, input := range []string{`{"name":"GOOS"}`, `{"name":"-json"}`} {
		call, err := tool.Call(context.Background(), tenon.CallRequest{Input: []byte(input)})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(call.Result.Text())
	}
	// Output:
	// plan9
	// Error: the program was not run: name cannot start with "-", which the program would take for a flag
}
