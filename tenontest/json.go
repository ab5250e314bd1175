package tenontest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// quote returns s as a JSON string, with invalid UTF-8 replaced.
func quote(s string) string {
	b, _ := jsontext.AppendQuote(nil, s)
	return string(b)
}

// quoteAll returns a JSON array of strings.
func quoteAll(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return jsonArray(quoted)
}

func jsonArray(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// set returns the JSON object with the value at path replaced by raw.
func set(object, path, raw string) string {
	out, _ := sjson.SetRaw(object, path, raw) // It fails only on an empty path or an array.
	return out
}

// without returns an object less some of its fields.
func without(object gjson.Result, fields ...string) gjson.Result {
	raw := object.Raw
	for _, field := range fields {
		raw, _ = sjson.Delete(raw, field)
	}
	return gjson.Parse(raw)
}

// given reports whether a field is present and not null.
func given(v gjson.Result) bool { return v.Type != gjson.Null }

// elements returns the elements of an array, and nothing for any other value.
func elements(v gjson.Result) []gjson.Result {
	if !v.IsArray() {
		return nil
	}
	return v.Array()
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// A digest identifies a piece of a prompt, or a whole prefix of one. It is half
// a SHA-256, so that two of them are hashed in one round.
type digest [16]byte

func digestOf[T string | []byte](data T) digest {
	sum := sha256.Sum256([]byte(data))
	return digest(sum[:])
}

// then returns the digest of d followed by next.
func (d digest) then(next digest) digest {
	var both [2 * len(d)]byte
	copy(both[:], d[:])
	copy(both[len(d):], next[:])
	return digestOf(both[:])
}

// meaning digests an object as the model sees it: spacing, escapes, key order,
// null fields and the cache marker make no difference.
func meaning(object gjson.Result) digest {
	var fields []string
	for key, value := range object.ForEach {
		if key.Str != "cache_control" && given(value) {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return digestOf(canonical("{" + strings.Join(fields, ",") + "}"))
}

// spelling digests an object with its keys in the order given, and no cache marker.
func spelling(object gjson.Result) digest {
	return digestOf(without(object, "cache_control").Get("@ugly").Raw)
}

// canonical returns JSON in the one form that all equal values share, with
// integers kept exact. What is not JSON comes back as it was.
func canonical(text string) string {
	v := jsontext.Value(text)
	_ = v.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowDuplicateNames(true))
	return string(v)
}

// pack returns v with a checksum, as an opaque string that any Server can unpack.
func pack(prefix string, v any) string {
	data, _ := json.Marshal(v) // What is packed holds only strings and digests.
	sum := digestOf(data)
	return prefix + base64.RawURLEncoding.EncodeToString(append(sum[:], data...))
}

// unpack returns nil for a string that is damaged or not ours.
func unpack[T any](prefix, s string) *T {
	encoded, ours := strings.CutPrefix(s, prefix)
	data, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if !ours || err != nil || len(data) < len(digest{}) {
		return nil
	}
	sum, data := digest(data), data[len(digest{}):]
	v := new(T)
	if sum != digestOf(data) || json.Unmarshal(data, v) != nil {
		return nil
	}
	return v
}

// A memo remembers what was worked out from a piece of JSON. Every request
// repeats the history, which need not be examined again.
type memo[T any] struct {
	mu   sync.RWMutex
	seen map[string]T
}

func (m *memo[T]) get(raw []byte, examine func(gjson.Result) T) T {
	m.mu.RLock()
	v, ok := m.seen[string(raw)]
	m.mu.RUnlock()
	if ok {
		return v
	}
	key := string(raw)
	v = examine(gjson.Parse(key))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.seen == nil {
		m.seen = map[string]T{}
	}
	m.seen[key] = v
	return v
}
