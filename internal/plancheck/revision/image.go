package revision

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// digestImages names each figure and scan by its image. One that cannot be drawn,
// or whose labels the other side lacks, gets a name of its own. Images must be equal to
// the pixel, since any tolerance could hide a decimal point. So a figure that moved
// on its page, and is drawn a part of a pixel apart, counts as changed.
func digestImages(ctx context.Context, was, now *side) error {
	for n, sides := range [][2]*side{{was, now}, {now, was}} {
		s, other := sides[0], sides[1]
		labelled := groupBy(filter(other.units, (*unit).isImage), func(u *unit) string { return u.text })
		for _, u := range filter(s.units, (*unit).isImage) {
			u.image = fmt.Sprint(n, u.first().Index)
			if labelled[u.text] == nil {
				continue
			}
			if image, err := s.doc.Image(ctx, u.first().Index); err == nil {
				u.image = fmt.Sprintf("%x", sha256.Sum256(image.Data))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
