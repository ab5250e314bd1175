package fleet

import (
	"errors"
	"time"

	"github.com/tenon/tenon"
)

// An outcome says why some steps ended, where the journal cannot. It goes into
// Temporal's history, so it has no message: the API's can quote the conversation.
type outcome struct {
	More     bool          `json:"more,omitzero"`     // there are steps left
	Wait     time.Duration `json:"wait,omitzero"`     // before them
	Failures int           `json:"failures,omitzero"` // of the last request, in a row

	Limit    string      `json:"limit,omitzero"`    // of the worker's, which other processes may not have
	Unpriced bool        `json:"unpriced,omitzero"` // the limit is on a cost that the worker does not know
	API      *apiFailure `json:"api,omitzero"`      // that was not worth another try
	Missing  bool        `json:"missing,omitzero"`  // from the worker's store
}

type apiFailure struct {
	Status    int    `json:"status,omitzero"`
	Type      string `json:"type,omitzero"`
	Code      string `json:"code,omitzero"`
	RequestID string `json:"request_id,omitzero"`
	Temporary bool   `json:"temporary,omitzero"`
	History   bool   `json:"history,omitzero"`
}

func newAPIFailure(e *tenon.APIError) *apiFailure {
	return &apiFailure{
		Status: e.Status, Type: e.Type, Code: e.Code, RequestID: e.RequestID,
		Temporary: e.Temporary, History: errors.Is(e, tenon.ErrHistory),
	}
}

func (a *apiFailure) err() error {
	e := &tenon.APIError{
		Status: a.Status, Type: a.Type, Code: a.Code, RequestID: a.RequestID,
		Temporary: a.Temporary, Message: "the workers' log has the cause",
	}
	if a.Type != "" {
		e.Message = a.Type + ", of which " + e.Message
	}
	if a.History {
		e.Err = tenon.ErrHistory
	}
	return e
}
