package hushmatch

import "context"

// Gallery holds plain rows that a client can search without showing its query, learning only the nearest labels.
type Gallery struct{ *handle }

// GalleryOptions are for adding to a gallery. What is zero is kept, or chosen from the data.
type GalleryOptions struct {
	Metric    Metric   `json:"metric,omitempty"`    // The first add fixes it.
	Scale     float64  `json:"scale,omitempty"`     // What values are multiplied by before they are rounded.
	Precision string   `json:"precision,omitempty"` // "standard" or "high".
	Threshold *float64 `json:"threshold,omitempty"` // The greatest distance that matches.
	MaxK      int      `json:"max_k,omitempty"`     // The most labels that one query may ask for.
}

// GallerySearch is how to search a gallery.
type GallerySearch struct {
	Engine  string `json:"engine,omitempty"`   // "lattice" or "dgk".
	KeyBits int    `json:"key_bits,omitempty"` // The size of the dgk modulus.
}

// GallerySettings are changes to a gallery. What is zero stays as it is.
type GallerySettings struct {
	Threshold   *float64
	NoThreshold bool // Lifts the threshold.
	MaxK        int
	ServeDGK    *bool // Whether a server answers on dgk, where a dishonest client can read rows.
}

// OpenGallery opens STORE/NAME or http(s)://host:port/NAME, which need not exist yet. Options may be nil.
func OpenGallery(place string, opts *OpenOptions) (*Gallery, error) {
	return create[Gallery](&handle{}, "open_gallery", opening{place, opts})
}

// Add adds all of the rows or none, creating the gallery if need be.
func (g *Gallery) Add(ctx context.Context, rows Vectors, opts *GalleryOptions) (Added, error) {
	return ask[Added](ctx, g.handle, "add", struct{ *GalleryOptions }{opts}, data{Vectors: rows})
}

// AddFile is [Gallery.Add] for the rows of a file.
func (g *Gallery) AddFile(ctx context.Context, file File, opts *GalleryOptions) (Added, error) {
	return ask[Added](ctx, g.handle, "add", struct {
		File
		*GalleryOptions
	}{file, opts}, data{})
}

// Search gives the labels of the k nearest rows within the gallery's threshold, nearest first.
func (g *Gallery) Search(ctx context.Context, query []float32, k int) ([]Match, error) {
	return searchOne(ctx, g.handle, query, k)
}

// SearchBatch is [Gallery.Search] for each of the queries, in either precision and with options.
func (g *Gallery) SearchBatch(ctx context.Context, queries Vectors, k int, opts *GallerySearch) ([][]Match, error) {
	return ask[[][]Match](ctx, g.handle, "search", struct {
		K int `json:"k"`
		*GallerySearch
	}{k, opts}, data{Vectors: queries})
}

// Remove removes every row that has one of the labels, and counts them. An unknown label is refused.
func (g *Gallery) Remove(ctx context.Context, labels ...string) (int, error) {
	return remove(ctx, g.handle, labels)
}

// Set changes the gallery's settings.
func (g *Gallery) Set(ctx context.Context, settings GallerySettings) error {
	if settings.NoThreshold && settings.Threshold != nil {
		return &Error{Kind: ErrUsage, Message: "give Threshold or NoThreshold, not both"}
	}
	changes := options{"serve_dgk": settings.ServeDGK}
	if settings.NoThreshold || settings.Threshold != nil {
		changes["threshold"] = settings.Threshold
	}
	if settings.MaxK != 0 {
		changes["max_k"] = settings.MaxK
	}
	return g.do(ctx, "set", changes, data{})
}

// Info gives the gallery's size and settings.
func (g *Gallery) Info(ctx context.Context) (Info, error) {
	return ask[Info](ctx, g.handle, "info", options{}, data{})
}
