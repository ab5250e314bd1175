package filetool_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/filetool"
)

func Example() {
	dir, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "monday.md"), []byte("# Monday\nThe invoice is late.\n"), 0o600); err != nil {
		log.Fatal(err)
	}

	tools, err := filetool.New(dir, &filetool.Options{About: "The folder holds meeting notes."})
	if err != nil {
		log.Fatal(err)
	}
	// The tools go in a tenon.Config. Here one is called as the model would call it.
	call, err := tools[1].Call(context.Background(), tenon.CallRequest{Input: []byte(`{"query":"invoice"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(call.Name, call.Result.Text())
	// Output: search_files monday.md:2: The invoice is late.
}
