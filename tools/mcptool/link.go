package mcptool

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tenon/tenon/tools/internal/credentials"
)

// A conversation's own link is closed once it has been unused for idleTime, or earlier to
// keep their number to maxLinks.
const (
	idleTime = 15 * time.Minute
	maxLinks = 256
)

// A link is a session and its successors, all with the same credentials.
type link struct {
	client  *Client
	header  http.Header   // from [Options.HeadersFor]
	lock    chan struct{} // guards session; a waiter can give up
	session *session
	dialed  bool

	// The client's lock guards these, which only a conversation's own link has.
	caller    caller
	users     int
	idleSince time.Time
	expiry    *time.Timer
}

// A caller is whose link it is. Nothing but the headers tells two users apart for certain,
// since conversations in different stores can have the same id.
type caller struct {
	conversation string
	headers      [sha256.Size]byte
}

func (c *Client) newLink(header http.Header) *link {
	return &link{client: c, header: header, lock: make(chan struct{}, 1)}
}

var errClosed = errors.New("the connection to the server was closed")

// connected returns a session that is not known to be dead.
func (l *link) connected(ctx context.Context) (*session, error) {
	select {
	case l.lock <- struct{}{}:
		defer func() { <-l.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c := l.client
	if c.open.Err() != nil {
		return nil, errClosed
	}
	if l.session != nil && !l.session.dead.Load() {
		return l.session, nil
	}
	l.hangUp()
	s, err := c.dial(ctx, l)
	if err != nil {
		return nil, err
	}
	follows := l == c.shared && c.opts.OnChange != nil
	mayBeAsked := l != c.shared && s.turn != nil
	if follows && s.announcesChanges() || mayBeAsked {
		s.listen(ctx)
	}
	if follows && l.dialed {
		c.noteChange() // a new server may have other tools
	}
	l.session, l.dialed = s, true
	return s, nil
}

func (l *link) close() {
	l.lock <- struct{}{}
	defer func() { <-l.lock }()
	l.hangUp()
}

func (l *link) hangUp() {
	if l.session != nil {
		l.session.close()
		l.session = nil
	}
}

// acquire returns the link for a conversation's call. It stays open until it is released.
func (c *Client) acquire(ctx context.Context, conversation string) (_ *link, err error) {
	if !c.perCaller {
		return c.shared, nil
	}
	var header http.Header
	if c.opts.HeadersFor != nil {
		if header, err = credentials.OfCall(ctx, c.opts.HeadersFor); err != nil {
			return nil, err
		}
	}
	key := caller{conversation, sha256.Sum256(fmt.Appendf(nil, "%q", header))}
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.links[key]
	if l == nil {
		c.makeRoom()
		l = c.newLink(header)
		l.caller, c.links[key] = key, l
	}
	l.users++
	return l, nil
}

// retain keeps a link that is in use open until one more release.
func (c *Client) retain(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.users++
}

func (c *Client) release(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.users--
	if l.users > 0 || c.links[l.caller] != l {
		return
	}
	l.idleSince = time.Now()
	l.stopExpiry()
	l.expiry = time.AfterFunc(idleTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if l.users == 0 && c.links[l.caller] == l {
			c.drop(l)
		}
	})
}

func (l *link) stopExpiry() {
	if l.expiry != nil {
		l.expiry.Stop()
	}
}

// makeRoom drops the links that have been unused longest. The caller holds the lock.
func (c *Client) makeRoom() {
	for len(c.links) >= maxLinks {
		var oldest *link
		for _, l := range c.links {
			if l.users == 0 && (oldest == nil || l.idleSince.Before(oldest.idleSince)) {
				oldest = l
			}
		}
		if oldest == nil {
			return
		}
		c.drop(oldest)
	}
}

// drop closes a link that no one uses. The caller holds the lock.
func (c *Client) drop(l *link) {
	delete(c.links, l.caller)
	l.stopExpiry()
	go l.close()
}
