package openapitool

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

func isFile(s *object) bool {
	return s.Scalar("type") == "file" || s.Scalar("format") == "binary" || s.HasValue("contentMediaType") && !s.HasValue("contentEncoding")
}

// fileSchema has the model write a file's content. It can never name one on this machine.
// The file has one of the media types, which may be ranges such as image/*, or any if there are none.
func fileSchema(description string, mediaTypes []string, named bool) *object {
	properties := jsontree.New(
		"text", jsontree.New("type", "string", "description", "The content, if it is text."),
		"base64", jsontree.New("type", "string", "description", "The content in base64, if it is not."),
	)
	s := jsontree.New("type", "object", "description", description, "properties", properties, "additionalProperties", false)
	if named {
		properties.Set("filename", jsontree.New("type", "string", "pattern", `^[^/\\\x00-\x1f]+$`))
		s.Set("required", []any{"filename"})
	}
	if len(mediaTypes) > 1 || slices.ContainsFunc(mediaTypes, isRange) {
		properties.Set("content_type", jsontree.New("type", "string", "description", "Its media type: "+strings.Join(mediaTypes, " or ")+"."))
	} else if len(mediaTypes) == 1 {
		s.Set("description", join(" ", description, "Its media type is "+mediaTypes[0]+"."))
	}
	return s
}

func isRange(mediaType string) bool { return strings.HasSuffix(essence(mediaType), "/*") }

// readFile returns what the model wrote for a [fileSchema].
func readFile(file *object, mediaTypes []string) (content, mediaType string, err error) {
	if file.HasValue("text") == file.HasValue("base64") {
		return "", "", errors.New(`a file needs either "text" or "base64"`)
	}
	data, err := base64.StdEncoding.DecodeString(file.Scalar("base64"))
	if err != nil {
		return "", "", err
	}
	mediaType, err = fileType(file, mediaTypes)
	return file.Scalar("text") + string(data), mediaType, err
}

// fileType returns the allowed type that the model named, or that fits the file's name, or else the first.
func fileType(file *object, allowed []string) (string, error) {
	if len(allowed) == 0 {
		allowed = []string{"*/*"}
	}
	named := file.Text("content_type")
	candidates := slices.Concat([]string{mime.TypeByExtension(path.Ext(file.Scalar("filename")))}, allowed, []string{octetStream})
	if named != "" {
		candidates = []string{named}
	}
	for _, candidate := range candidates {
		if isAllowed(candidate, allowed) {
			return candidate, nil
		}
	}
	return "", fmt.Errorf("the file's content_type is %s, and must be one type of %s", cmp.Or(named, "missing"), strings.Join(allowed, " or "))
}

func isAllowed(mediaType string, allowed []string) bool {
	t, _, err := mime.ParseMediaType(mediaType)
	group, _, hasSubtype := strings.Cut(t, "/")
	if err != nil || !hasSubtype || isRange(t) || strings.ContainsAny(mediaType, "\r\n") {
		return false
	}
	return slices.ContainsFunc(allowed, func(a string) bool { return slices.Contains([]string{t, group + "/*", "*/*"}, essence(a)) })
}
