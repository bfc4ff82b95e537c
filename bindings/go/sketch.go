package hushmatch

import (
	"context"
	"slices"
	"time"
)

// Sketch is a set, boiled down under a key to a fixed number of slots.
//
// An element is a string of bytes, and an integer is its decimal digits: 1, "1" and the line 1 are one element.
type Sketch struct{ *handle }

// SketchOptions must be the same for both parties.
type SketchOptions struct {
	Slots int  `json:"slots,omitempty"` // 4,096 by default. The 95% interval is about ±1/√Slots.
	Fold  bool `json:"fold"`            // Whether elements that differ only in case or Unicode form are the same.
}

// SketchInfo is what a sketch was made for.
type SketchInfo struct {
	Room string `json:"room"`
	SketchOptions
}

// CompareOptions say who is comparing with whom, and how.
type CompareOptions struct {
	Access
	Me      string        `json:"me"`
	Peer    string        `json:"peer"`
	Check   string        `json:"check,omitempty"` // "proof" (the default), "consistency" or "none".
	Timeout time.Duration `json:"-"`               // How long to wait for the peer, if less than the server allows.
}

// Similarity is how alike two sets are.
type Similarity struct {
	Jaccard float64 `json:"jaccard"`
	Low     float64 `json:"low"` // Low and High bound the 95% interval.
	High    float64 `json:"high"`
	Slots   int     `json:"slots"`
	Check   string  `json:"check"` // The check that the server's count passed.
}

// NewSketch makes the sketch of the empty set, for comparing in room. Options may be nil.
func NewSketch(key *Key, room string, opts *SketchOptions) (*Sketch, error) {
	return create[Sketch](key.held(), "new_sketch", struct {
		Room string `json:"room"`
		*SketchOptions
	}{room, opts})
}

// LoadSketch reads a file that [Sketch.Save] wrote.
func LoadSketch(path string, key *Key) (*Sketch, error) {
	return create[Sketch](key.held(), "load_sketch", options{"path": path})
}

// Update adds elements, which may be any bytes. After an error, some may have been added.
func (s *Sketch) Update(ctx context.Context, elements ...string) error {
	for part := range slices.Chunk(elements, 1<<18) {
		if err := s.do(ctx, "update", options{}, data{Vectors: Vectors{Labels: part}}); err != nil {
			return err
		}
	}
	return nil
}

// UpdateInts adds integers.
func (s *Sketch) UpdateInts(ctx context.Context, elements ...int64) error {
	return s.do(ctx, "update", options{}, data{integers: elements})
}

// UpdateFile adds the lines of a text file.
func (s *Sketch) UpdateFile(ctx context.Context, path string) error {
	return s.do(ctx, "update_file", options{"path": path}, data{})
}

// UpdateColumn adds the cells of one column of a CSV, TSV or Parquet file.
func (s *Sketch) UpdateColumn(ctx context.Context, path, column string) error {
	return s.do(ctx, "update_file", options{"path": path, "column": column}, data{})
}

// Merge adds the set of other, which must have the same key, room and options.
func (s *Sketch) Merge(other *Sketch) error {
	if other == nil {
		return closed()
	}
	return s.with(context.Background(), "merge", "other", other.handle)
}

// Save writes the sketch, sealed under its key. It replaces an earlier sketch, and no other file.
func (s *Sketch) Save(path string) error {
	return s.do(context.Background(), "save", options{"path": path}, data{})
}

// Info gives the sketch's room and options.
func (s *Sketch) Info() (SketchInfo, error) {
	return ask[SketchInfo](context.Background(), s.handle, "info", options{}, data{})
}

// Compare meets the other party at the server's URL and compares the two sets. Either may come first.
func (s *Sketch) Compare(ctx context.Context, server string, opts CompareOptions) (Similarity, error) {
	return ask[Similarity](ctx, s.handle, "compare", struct {
		Place   string  `json:"place"`
		Seconds float64 `json:"timeout,omitempty"`
		CompareOptions
	}{server, opts.Timeout.Seconds(), opts}, data{})
}
