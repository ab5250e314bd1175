package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// notes are what a reader met and did not read as it stands.
type notes struct {
	tracked, hidden, struck, comments bool
	unread                            []unread
}

// An unread is one kind of thing that could not be read.
type unread struct {
	thing       string // as the mark names it
	description string // as the warning does
	count       int
}

// mark counts a thing that cannot be read, and returns what stands in its place.
func (n *notes) mark(thing, description string) string {
	i := slices.IndexFunc(n.unread, func(u unread) bool { return u.thing == thing && u.description == description })
	if i < 0 {
		i = len(n.unread)
		n.unread = append(n.unread, unread{thing: thing, description: description})
	}
	n.unread[i].count++
	return "[" + thing + " not read]"
}

// markPicture is mark for a picture, whose alt text can still be read.
func (n *notes) markPicture(alt string, cause error) string {
	return strings.TrimSpace(n.mark("picture", "a picture that cannot be drawn, since "+cause.Error()) + " " + alt)
}

var unreadMark = regexp.MustCompile(`\[[\w ]+ not read\]`)

// hasContent reports whether a passage is more than marks of what was not read.
func hasContent(p Passage) bool {
	return p.Kind == Figure || !isBlank(unreadMark.ReplaceAllString(p.Text, ""))
}

// blankMarks returns text with spaces in place of the marks, which are not the report's words.
func blankMarks(text string) string {
	return unreadMark.ReplaceAllStringFunc(text, func(mark string) string { return strings.Repeat(" ", len(mark)) })
}

// aboutMark starts the last sentence of a warning, which says how the text marks what was not read.
const aboutMark = " The text has "

func (n *notes) warnings() []string {
	var list []string
	for _, u := range n.unread {
		list = append(list, fmt.Sprintf("Not read: %s (%d).%s“[%s not read]” in its place.", u.description, u.count, aboutMark, u.thing))
	}
	if n.tracked {
		list = append(list, "The report has tracked changes. It was read with all of them accepted.")
	}
	if n.hidden {
		list = append(list, "The report has hidden text, which was not read.")
	}
	if n.struck {
		list = append(list, "The report has text that is struck through, which was not read.")
	}
	if n.comments {
		list = append(list, "The report has comments, which were not read.")
	}
	return list
}
