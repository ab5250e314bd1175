package tenontest

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
)

// A seal is the content of one of our signatures. It holds all that is needed
// to verify it, so that one Server accepts what another has signed.
type seal struct {
	prefix   stamp // of the system prompt, the tools and the earlier turns
	previous stamp // the id of the thinking block before it
	id       stamp
	check    stamp // of the above and the text
}

type stamp [12]byte

const sealPrefix = "tenontest000" // Twelve characters, so the whole is still base64.

func stampOf(d digest) stamp { return stamp(d[:]) }

func (s *seal) checksum(text string) stamp {
	return stampOf(digestOf(string(s.prefix[:]) + string(s.previous[:]) + string(s.id[:]) + text))
}

func (s *seal) String() string {
	return sealPrefix + base64.StdEncoding.EncodeToString(bytes.Join([][]byte{s.prefix[:], s.previous[:], s.id[:], s.check[:]}, nil))
}

// parseSeal returns nil for a signature that is not ours, and a seal that
// verifies nothing for one of ours that was damaged.
func parseSeal(signature string) *seal {
	encoded, ours := strings.CutPrefix(signature, sealPrefix)
	if !ours {
		return nil
	}
	const n = len(stamp{})
	b, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(b) != 4*n {
		return new(seal)
	}
	return &seal{stamp(b), stamp(b[n:]), stamp(b[2*n:]), stamp(b[3*n:])}
}

// A binding is what thinking is tied to at some point of a conversation.
type binding struct {
	opening  digest // tools and system prompt
	prefix   digest // all before the current assistant turn
	whole    digest // all of the request, once it has been checked
	previous stamp  // the last thinking block; zero if any may have been
}

func (b *binding) sign(text string) string {
	s := seal{prefix: stampOf(b.prefix), previous: b.previous}
	rand.Read(s.id[:])
	s.check = s.checksum(text)
	return s.String()
}

// see moves past a block of an assistant turn.
func (b *binding) see(block *block) {
	switch {
	case block.compacts():
		b.prefix, b.previous = b.opening.then(digestOf(block.text)), stamp{}
		if s := block.summarySeal(); s != nil && s.Opening == b.opening {
			b.prefix = s.Replaced
		}
	case block.seal != nil:
		b.previous = block.seal.id
	case block.typ == "fallback" || block.isThinking():
		b.previous = stamp{}
	}
}

// checkThinking verifies every signature, and leaves in p.binding what the
// reply's own thinking is to be signed with.
func (p *prompt) checkThinking(sent *sentBlocks) *apiError {
	bind := &p.binding
	deferred := map[string]digest{}
	for _, t := range p.tools {
		if t.deferred {
			deferred[t.name] = t.sum // It counts from where it is first referenced.
		} else {
			bind.opening = bind.opening.then(t.sum)
		}
	}
	for _, b := range p.system {
		bind.opening = bind.opening.then(b.sum)
	}
	drop := p.field("thinking").Get("block_binding.prefix_mismatch_behavior").Str == "drop_block"

	bind.prefix = bind.opening
	all := bind.opening // runs ahead of bind.prefix through an assistant turn
	for _, b := range p.history[p.live:] {
		if b.isThinking() {
			if !b.genuine(sent) {
				return badSignature(b, "")
			}
			if reason := bind.mismatch(b.seal); p.model.bindsThinking && reason != "" {
				if !drop {
					return badSignature(b, reason)
				}
				p.dropped = append(p.dropped, fmt.Sprintf(`{"type":"thinking_dropped","path":%q,"reason":"prefix_binding_mismatch"}`, b.path()))
				continue
			}
		} else { // Thinking is no part of the prefix, as it may be left out.
			all = all.then(b.sum)
		}
		for _, name := range b.references {
			all = all.then(deferred[name])
		}
		bind.see(b.block)
		if b.compacts() {
			all = bind.prefix
		} else if b.role != "assistant" {
			bind.prefix = all
		}
	}
	bind.whole = all
	return nil
}

// genuine reports whether a thinking block is as it was signed. A signature of
// the real API cannot be verified here, and passes if it looks like one.
func (b *block) genuine(sent *sentBlocks) bool {
	if b.seal != nil {
		return b.seal.check == b.seal.checksum(b.text)
	}
	if text, ok := sent.thinking.Load(b.signature); ok {
		return text == b.text
	}
	const shortestReal = 100
	return len(b.signature) >= shortestReal
}

func (b *binding) mismatch(s *seal) string {
	switch {
	case s == nil:
		return ""
	case s.prefix != stampOf(b.prefix):
		return ". The block is bound to a different conversation: the system prompt, the tools or an earlier message has changed."
	case b.previous != stamp{} && s.previous != b.previous:
		return ". The block is bound to a different conversation: a thinking block before it was removed or moved."
	}
	return ""
}

func badSignature(b placed, reason string) *apiError {
	field := "signature"
	if b.typ == "redacted_thinking" {
		field = "data"
	}
	return invalid("%s: Invalid `%s` in `%s` block%s", b.path(), field, b.typ, reason)
}
