package chat_test

import (
	"context"
	"log"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/store/sqlite"
)

// This serves a chat behind a proxy that signs people in, until the process is interrupted.
// The next process goes on with the runs that were under way.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	runs, err := sqlite.Open(ctx, "runs.db")
	if err != nil {
		log.Fatal(err)
	}
	defer runs.Close()
	agent, err := tenon.New(tenon.Config{Store: runs})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := chat.New(agent, chat.Options{Page: true, User: func(r *http.Request) (chat.User, error) {
		return chat.User{ID: r.Header.Get("X-Forwarded-User"), CanApprove: true}, nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: "localhost:8080", Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		log.Print(server.ListenAndServe())
		stop()
	}()

	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	_ = handler.Shutdown(grace) // first, since the server waits for its streams
	_ = server.Shutdown(grace)
}
