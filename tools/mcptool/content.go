package mcptool

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/tools/internal/webtext"
)

// The types of a result.
const (
	complete      = "complete"
	inputRequired = "input_required"
)

// typeOf returns a result's type, or an error if it is not one of those.
func typeOf(raw []byte) (string, error) {
	switch kind := cmp.Or(gjson.GetBytes(raw, "resultType").String(), complete); {
	case !gjson.ParseBytes(raw).IsObject():
		return "", errors.New("the server's answer is not a result")
	case kind != complete && kind != inputRequired:
		return "", fmt.Errorf("the server's result is of the type %.40q, which this client does not know", kind)
	default:
		return kind, nil
	}
}

// toOutput converts the result of a server's tool.
func toOutput(raw []byte) (out tenon.Output, err error) {
	result := gjson.ParseBytes(raw)
	var texts []string
	for _, content := range result.Get("content").Array() {
		out.Content = append(out.Content, toBlock(content))
		if content.Get("type").Str == "text" {
			texts = append(texts, content.Get("text").Str)
		}
	}
	if structured := result.Get("structuredContent"); structured.Type != gjson.Null {
		if out.Data = json.RawMessage(structured.Raw); !repeats(structured, texts) {
			out.Content = append(out.Content, tenon.Text(structured.Raw))
		}
	}
	if result.Get("isError").Bool() {
		return tenon.Output{}, errors.New(strings.TrimPrefix((&tenon.CallResult{Content: out.Content}).Text(), "Error: "))
	}
	return out, nil
}

// repeats reports whether the text already says what the structured result does, as
// the protocol advises. Some servers put only a summary there.
func repeats(structured gjson.Result, texts []string) bool {
	values := structured.Get("@values").Array()
	for _, text := range texts {
		if parsed := gjson.Parse(text); parsed.Type == gjson.JSON && gjson.Valid(text) || len(values) == 1 && values[0].String() == text {
			return true
		}
	}
	return false
}

func toBlock(content gjson.Result) tenon.Block {
	switch kind, resource := content.Get("type").Str, content.Get("resource"); {
	case kind == "text":
		return tenon.Text(content.Get("text").Str)
	case kind == "image", kind == "audio":
		return fileBlock("The "+kind, content.Get("mimeType").Str, content.Get("data").Str)
	case kind == "resource" && resource.Get("text").Exists():
		return tenon.Text(fmt.Sprintf("[Resource %s]\n%s", resource.Get("uri").Str, resource.Get("text").Str))
	case kind == "resource":
		return fileBlock("Resource "+resource.Get("uri").Str, resource.Get("mimeType").Str, resource.Get("blob").Str)
	case kind == "resource_link":
		link := fmt.Sprintf("[Link to %s: %s] %s", content.Get("name").Str, content.Get("uri").Str, content.Get("description").Str)
		return tenon.Text(strings.TrimSpace(link))
	default:
		return tenon.Text(fmt.Sprintf("[Content of type %q was left out: it cannot be shown.]", kind))
	}
}

// fileBlock goes by the bytes, since the API refuses an image with the wrong label.
func fileBlock(what, label, encoded string) tenon.Block {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return tenon.Text(fmt.Sprintf("[%s was left out: it is not valid base64.]", what))
	}
	found := http.DetectContentType(data)
	switch found {
	case "image/jpeg", "image/png", "image/gif", "image/webp":
		return tenon.Image(data)
	case "application/pdf":
		return tenon.PDF(data)
	}
	if text, err := textfile.Decode(webtext.ToUTF8(data, label)); err == nil && strings.HasPrefix(found, "text/") {
		return tenon.Text(fmt.Sprintf("[%s]\n%s", what, text))
	}
	return tenon.Text(fmt.Sprintf("[%s was left out: %d bytes of %s cannot be shown.]", what, len(data), cmp.Or(label, found)))
}

// fromResult converts the result of one of our tools.
func fromResult(name string, r *tenon.CallResult) *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: r.IsError}
	for i, block := range r.Content {
		result.Content = append(result.Content, fromBlock(block, fmt.Sprintf("tenon://%s/%d", name, i+1)))
	}
	return result
}

func fromBlock(b tenon.Block, uri string) mcp.Content {
	if b.Type() == "text" {
		return &mcp.TextContent{Text: b.Text()}
	}
	raw, _ := b.MarshalJSON() // it cannot fail
	block := gjson.ParseBytes(raw)
	source := block.Get("source")
	mediaType := source.Get("media_type").Str
	switch kind, encoding := b.Type(), source.Get("type").Str; {
	case encoding == "base64":
		data, _ := base64.StdEncoding.DecodeString(source.Get("data").Str) // Tool.Call has checked it
		if kind == "image" {
			return &mcp.ImageContent{MIMEType: mediaType, Data: data}
		}
		return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri, MIMEType: mediaType, Blob: data}}
	case encoding == "text":
		return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri, MIMEType: mediaType, Text: source.Get("data").Str}}
	case encoding == "url":
		return &mcp.ResourceLink{URI: source.Get("url").Str, Name: cmp.Or(block.Get("title").Str, kind)}
	case kind == "search_result":
		lines := []string{fmt.Sprintf("%s (%s)", block.Get("title").Str, source.Str)}
		for _, passage := range block.Get("content.#.text").Array() {
			lines = append(lines, passage.Str)
		}
		return &mcp.TextContent{Text: strings.Join(lines, "\n")}
	}
	var native mcp.CallToolResult // a block in MCP's own spelling, such as audio
	if json.Unmarshal(fmt.Appendf(nil, `{"content":[%s]}`, raw), &native) == nil {
		return native.Content[0]
	}
	return &mcp.TextContent{Text: string(raw)}
}
