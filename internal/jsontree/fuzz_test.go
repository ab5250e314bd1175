package jsontree_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tenon/tenon/internal/jsontree"
)

// The parsers agree with package json on what is JSON and on what it says, and Encode loses nothing.
func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"b":[1.50,-0,1e400,true,null],"a":{"":"\u00e9\ud83d\ude00\n"}} `))
	f.Add([]byte(`{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6,"g":7,"h":8,"i":9,"a":"\ud800` + "\xff" + `"}`))
	f.Add([]byte("[]\u00a0"))
	f.Fuzz(func(t *testing.T, data []byte) {
		lenient, err := jsontree.ParseLenient(data, nil)
		if json.Valid(data) && err != nil {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		want := decode(t, bytes.TrimSpace(data)) // what follows the value may be any kind of space
		if got := decode(t, jsontree.Encode(jsontree.Clone(lenient))); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		if got, err := jsontree.ParseMaps(data); err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}

func decode(t *testing.T, data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || !json.Valid(data) {
		t.Fatalf("%q is not JSON: %v", data, err)
	}
	return value
}
