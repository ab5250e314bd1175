package catalog

type Colour string

const (
	Red     Colour = "red"
	Green   Colour = "green" // the colour of grass
	Default        = Red
)

type Paging struct {
	// Page is the page to return, counting
	// from 1.
	Page int `json:"page,omitempty"`
}

type Filter struct {
	Colours []Colour `json:"colours"` // any of these
	Not     *Filter  `json:"not"`     // what to leave out
}
