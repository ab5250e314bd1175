// Package errtext changes what an error says, as to take a secret out of it.
package errtext

// Edit returns an error that wraps err, and whose text is err's after edit. If err is nil,
// or edit changes nothing, it returns err.
func Edit(err error, edit func(text string) string) error {
	if err == nil {
		return nil
	}
	text := edit(err.Error())
	if text == err.Error() {
		return err
	}
	return &edited{text, err}
}

type edited struct {
	text string
	err  error
}

func (e *edited) Error() string { return e.text }
func (e *edited) Unwrap() error { return e.err }
