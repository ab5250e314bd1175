package journal

// Remember returns the record that sets [Journal.Remote] to an array of blocks.
func Remember(blocks []byte) *Record {
	return &Record{Kind: KindRemote, Skippable: true, Content: blocks}
}

func (j *Journal) applyRemote(r *Record) { j.Remote = r.Content }
