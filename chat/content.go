package chat

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/attach"
	"github.com/tenon/tenon/internal/journal"
)

// A file is an attachment, or an image in a result.
type file struct {
	name      string // may be empty
	mediaType string
	data      string // in base64
}

func (f file) url() string { return "data:" + f.mediaType + ";base64," + f.data }

// errLinked keeps a conversation from resting on a link that may expire.
var errLinked = badRequest("Send a file's bytes with the message, not a link to it.")

// readDataURL returns the blocks for a file that a browser has read.
func readDataURL(name, url string) ([]tenon.Block, error) {
	header, data, _ := strings.Cut(url, ",")
	if !strings.HasPrefix(header, "data:") || !strings.HasSuffix(header, ";base64") {
		return nil, errLinked
	}
	return readFile(name, data)
}

func readFile(name, encoded string) ([]tenon.Block, error) {
	name = cmp.Or(name, "a file")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, badRequest("The file %.100q is not in base64.", name)
	}
	blocks, err := attach.Blocks(name, data)
	if err != nil {
		return nil, badRequest("The file %.100q cannot be used: %v.", name, err)
	}
	return blocks, nil
}

// split returns the words of a message or a result, and its files.
func split(blocks []tenon.Block) (text string, files []file) {
	var words []tenon.Block
	for i := 0; i < len(blocks); i++ {
		name, isLabel := attach.Name(blocks[i])
		isLabel = isLabel && i+1 < len(blocks)
		if isLabel {
			i++
		}
		switch b := blocks[i]; {
		case b.Type() == "image" || b.Type() == "document":
			files = append(files, fileOf(name, b))
		case isLabel:
			files = append(files, textFile(name, b.Text()))
		default:
			words = append(words, b)
		}
	}
	return textOf(words, "\n"), files
}

// fileOf gives no data for a file that the block only links to.
func fileOf(name string, b tenon.Block) file {
	source := view(b).Get("source")
	if source.Get("type").Str == "text" {
		return textFile(name, source.Get("data").Str)
	}
	return file{name, cmp.Or(source.Get("media_type").Str, "application/octet-stream"), source.Get("data").Str}
}

func textFile(name, text string) file {
	return file{name, "text/plain", base64.StdEncoding.EncodeToString([]byte(text))}
}

func textOf(blocks []tenon.Block, separator string) string {
	var texts []string
	for _, b := range blocks {
		switch b.Type() {
		case "text":
			texts = append(texts, b.Text())
		case "search_result":
			for _, passage := range view(b).Get("content.#.text").Array() {
				texts = append(texts, passage.Str)
			}
		}
	}
	return strings.Join(texts, separator)
}

func thinkingOf(blocks []tenon.Block) string {
	var thinking strings.Builder
	for _, b := range blocks {
		if b.Type() == "thinking" {
			thinking.WriteString(view(b).Get("thinking").Str)
		}
	}
	return thinking.String()
}

func view(b tenon.Block) gjson.Result {
	data, _ := b.MarshalJSON() // it never fails
	return gjson.ParseBytes(data)
}

// shownOf leaves out of a result the note that tells the model of an edit, as people see the new input.
func (c *call) shownOf(result *tenon.CallResult) *tenon.CallResult {
	if !c.isEdited || len(result.Content) == 0 || !strings.HasPrefix(textOf(result.Content[:1], ""), journal.EditNote) {
		return result
	}
	shown := *result
	shown.Content = result.Content[1:]
	return &shown
}

// outputOf returns the text of a result, or its value if that is a JSON object or array, and its files.
func outputOf(result *tenon.CallResult) (any, []file) {
	text, files := split(result.Content)
	isStructure := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	if isStructure && json.Valid([]byte(text)) && suitsClient([]byte(text)) {
		return json.RawMessage(text), files
	}
	return text, files
}

// suitsClient reports whether the AI SDK can take some JSON as a value. It fails the whole
// stream for one that is very deep, or has a key that could change a JavaScript prototype.
func suitsClient(data []byte) bool {
	const deepest = 100
	dec := scan(data)
	for dec.StackDepth() <= deepest {
		token, err := dec.ReadToken()
		if err != nil {
			return true
		}
		within, count := dec.StackIndex(dec.StackDepth())
		isKey := token.Kind() == '"' && within == '{' && count%2 == 1
		if isKey && (token.String() == "__proto__" || token.String() == "prototype") {
			return false
		}
	}
	return false
}
