package testdb

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
)

// With so few servers, taken in turn, every client's transactions move between them.
const pgBouncerConfig = `[databases]
* = host=%s port=%s
[pgbouncer]
unix_socket_dir = %s
listen_port = 6432
auth_type = scram-sha-256
auth_file = %[3]s/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`

// PgBouncer starts a PgBouncer in transaction mode for the length of the test, and
// returns a URL that leads through it to the database at address.
func PgBouncer(t testing.TB, address string) string {
	t.Helper()
	program := testenv.Program(t, "pgbouncer")
	u, err := url.Parse(address)
	must(t, err)
	// A socket's path must be short, and open to the user that the server runs as.
	dir, err := os.MkdirTemp("/tmp", "tenon-pgbouncer.")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	password, _ := u.User.Password()
	config, users := filepath.Join(dir, "pgbouncer.ini"), filepath.Join(dir, "users")
	must(t, os.WriteFile(config, fmt.Appendf(nil, pgBouncerConfig, u.Hostname(), cmp.Or(u.Port(), "5432"), dir), 0o600))
	must(t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", u.User.Username(), password), 0o600))
	cmd := exec.CommandContext(t.Context(), program, config)
	if os.Geteuid() == 0 { // it refuses to run as root
		must(t, exec.CommandContext(t.Context(), "chown", "-R", "nobody", dir).Run())
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	serve(t, cmd, filepath.Join(dir, ".s.PGSQL.6432"))
	u.Host, u.RawQuery = "", url.Values{"host": {dir}, "port": {"6432"}}.Encode()
	return u.String()
}

// serve starts cmd, and waits until it listens on a socket.
func serve(t testing.TB, cmd *exec.Cmd, socket string) {
	t.Helper()
	var log []byte
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		output, err := cmd.CombinedOutput()
		log = fmt.Append(output, err)
	}()
	t.Cleanup(func() { <-exited })
	for {
		if conn, err := net.Dial("unix", socket); err == nil {
			conn.Close()
			return
		}
		select {
		case <-exited:
			t.Fatalf("PgBouncer did not start: %s", log)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
