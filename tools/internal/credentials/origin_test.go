package credentials_test

import (
	"errors"
	"net/url"
	"testing"

	"github.com/tenon/tenon/tools/internal/credentials"
)

func TestSameOrigin(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"https://api.example/a", "https://api.example/b?c", true},
		{"https://api.example", "HTTPS://API.Example/", true},
		{"https://api.example", "https://api.example:443", true},
		{"http://[::1]", "http://[::1]:80", true},
		{"https://api.example", "https://api.example:80", false},
		{"https://api.example", "http://api.example:443", false},
		{"https://api.example", "https://api.example.test", false},
		{"https://api.example", "https://api.example@other.example", false},
		{"https://api.example", "/relative", false},
		{"https://σ.example", "https://ς.example", false},
	} {
		a, errA := url.Parse(test.a)
		b, errB := url.Parse(test.b)
		if err := errors.Join(errA, errB); err != nil {
			t.Fatal(err)
		}
		if credentials.SameOrigin(a, b) != test.same || credentials.SameOrigin(b, a) != test.same {
			t.Errorf("SameOrigin(%s, %s) is not %t both ways", a, b, test.same)
		}
	}
}
