package eval

import (
	"fmt"
	"strings"
)

func (c *Case) checkAnswer() error {
	if c.Answer == nil {
		return nil
	}
	switch m := matcher(c.Answer); {
	case m.err != nil:
		return fmt.Errorf("answer: %w", m.err)
	case m.nonText:
		return fmt.Errorf("the answer is text, so it can never be %s: give a string, or use eval.JSON", m)
	}
	return nil
}

// scoreAnswer judges the last reply of a trial whose calls were right.
func (c *Case) scoreAnswer(text string) (_ outcome, detail string) {
	text = strings.TrimSpace(text)
	switch want := matcher(c.Answer); {
	case text == "": // silence would pass any check of what must not be said
		return wrongAnswer, "gave no answer"
	case !want.accepts(text, true):
		return wrongAnswer, fmt.Sprintf("answer: want %s, got %s", want.unmet(text), line(spell(text), 200))
	}
	return pass, ""
}
