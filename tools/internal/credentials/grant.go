package credentials

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// A grant is the tokens that a server has given, with what it takes to renew them.
type grant struct {
	// For is a hash of the settings that it was got with. Under others it is ignored, so
	// that a token never goes to another server, and a new refresh token takes over.
	For string `json:"for"`

	Server       Server   `json:"server"`
	ClientID     string   `json:"client_id"`
	Registered   bool     `json:"registered,omitzero"`    // the server made up the client for this login
	ClientSecret string   `json:"client_secret,omitzero"` // of such a client only
	Scopes       []string `json:"scopes,omitzero"`        // that were asked for
	Wanted       []string `json:"wanted,omitzero"`        // that requests have needed, for each login to ask for

	AccessToken  string    `json:"access_token,omitzero"`
	RefreshToken string    `json:"refresh_token,omitzero"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

// fileVersion is that of a login's file. It rises if an older release would misread the
// file, or lose something by writing it again.
const fileVersion = 1

// A loginFile is a grant as it is stored.
type loginFile struct {
	Version int `json:"version"`
	grant
}

func (g grant) fresh() bool {
	return g.AccessToken != "" && (g.Expiry.IsZero() || time.Now().Before(g.Expiry))
}

// load reads the file each time, so that another process's login, renewal or logout counts at once.
func (s *Source) load() (g grant, err error) {
	if s.cfg.File == "" {
		s.mu.Lock()
		g = s.grant
		s.mu.Unlock()
	} else if g, err = readGrant(s.cfg.File); err != nil {
		return grant{}, err
	}
	switch {
	case g.For == s.owner:
		return g, nil
	case s.cfg.RefreshToken != "":
		return grant{For: s.owner, Server: *s.configured(), ClientID: s.cfg.ClientID, RefreshToken: s.cfg.RefreshToken}, nil
	}
	return grant{For: s.owner}, nil
}

// readGrant returns a zero grant if there is no file.
func readGrant(path string) (g grant, err error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return g, nil
	} else if err != nil {
		return g, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return g, err
	}
	var file loginFile
	err = json.NewDecoder(io.LimitReader(f, 4<<20)).Decode(&file)
	if file.Version > fileVersion {
		return g, fmt.Errorf("%s has format %d and this program reads up to %d: upgrade Tenon", path, file.Version, fileVersion)
	}
	if g = file.grant; err != nil || g.For == "" {
		return grant{}, fmt.Errorf("%s does not hold a login: delete it, and log in again", path)
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return g, fmt.Errorf("%s %w", path, errExposed)
	}
	return g, nil
}

var errExposed = errors.New("has tokens and is open to other users: log out, or run chmod 600 on it")

// save replaces the file in one step, so that a reader needs no lock and a crash leaves it whole.
func (s *Source) save(g grant) error {
	if s.cfg.File == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.grant = g
		return nil
	}
	f, err := os.CreateTemp(filepath.Dir(s.cfg.File), filepath.Base(s.cfg.File)+".*") // for its owner only
	if err == nil {
		defer os.Remove(f.Name())
		err = errors.Join(json.NewEncoder(f).Encode(loginFile{fileVersion, g}), f.Sync(), f.Close())
	}
	if err == nil {
		err = os.Rename(f.Name(), s.cfg.File)
	}
	if err != nil {
		return fmt.Errorf("saving the tokens: %w", err)
	}
	return nil
}

// update keeps what change makes of the grant. No other process changes it meanwhile: to a
// server that rotates refresh tokens, one that is used twice looks stolen, and ends the login.
func (s *Source) update(ctx context.Context, change func(grant) (grant, error)) (grant, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return grant{}, err
	}
	defer func() { _ = unlock() }()
	old, err := s.load()
	if err != nil {
		return grant{}, err
	}
	g, err := change(old)
	if !reflect.DeepEqual(g, old) {
		err = errors.Join(err, s.save(g))
	}
	return g, err
}

// lock takes a file of its own, since the one with the tokens gets replaced.
func (s *Source) lock(ctx context.Context) (unlock func() error, err error) {
	if s.cfg.File == "" {
		return func() error { return nil }, nil
	}
	lock := flock.New(s.cfg.File + ".lock")
	if err = os.MkdirAll(filepath.Dir(s.cfg.File), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("locking the tokens' file: %w", err)
	}
	return lock.Unlock, nil
}
