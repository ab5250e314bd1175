package guard

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"
)

// AddrFlag adds the flag --addr.
func (g Guard) AddrFlag(flags *pflag.FlagSet, addr *string, byDefault string) {
	flags.StringVar(addr, "addr", byDefault, "the `host:port` to listen on; any but a loopback address needs $"+g.variable())
}

// CheckAddress returns an error unless it is safe to listen on addr.
func (g Guard) CheckAddress(addr string) error {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return fmt.Errorf("%q is not a host and a port, such as 127.0.0.1:8080", addr)
	}
	switch {
	case g.Token == "" && !isLoopback(addr):
		return fmt.Errorf("other machines could reach %s: set %s to a secret of at least %d characters, or listen on 127.0.0.1", addr, g.variable(), minToken)
	case g.Token != "" && len(g.Token) < minToken:
		return fmt.Errorf("%s is too easy to guess: use at least %d characters", g.variable(), minToken)
	}
	return nil
}

// Listen listens on the address from --addr, which has passed [Guard.CheckAddress].
func Listen(addr string) (net.Listener, error) {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --addr", err)
	}
	return l, nil
}

// URL names this machine in place of "every address", which a browser cannot open.
func URL(l net.Listener) string {
	if tcp, ok := l.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("http://localhost:", tcp.Port)
	}
	return "http://" + l.Addr().String()
}

// Serve serves l until ctx ends, which is not an error. Requests then have a second to finish.
func Serve(ctx context.Context, l net.Listener, h http.Handler, errorLog *log.Logger) error {
	server := &http.Server{Handler: h, ErrorLog: errorLog, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
