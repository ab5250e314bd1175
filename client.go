package tenon

import (
	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon/internal/wire"
)

// officialOf returns what package wire needs of a client, which may be nil. Only its options are used.
func officialOf(given *anthropic.Client) wire.Official {
	return wire.Official{
		Options: func(ifNone func() []option.RequestOption) []option.RequestOption {
			if given == nil {
				return anthropic.NewClient(ifNone()...).Options
			}
			return given.Options
		},
		Post: func(options []option.RequestOption) wire.Post {
			return (&anthropic.Client{Options: options}).Post
		},
	}
}
