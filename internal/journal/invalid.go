package journal

import "errors"

// ErrInvalid matches the errors of [Invalid].
var ErrInvalid = errors.New("tenon: invalid input")

// Invalid marks err as the fault of what a person wrote. Its text stays the same.
func Invalid(err error) error { return invalidError{err} }

type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{e.error, ErrInvalid} }
