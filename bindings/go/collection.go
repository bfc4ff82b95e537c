package hushmatch

import "context"

// Vectors are rows of Dimensions values each, one after another, in Float32 or in Float64.
// A call reads them in place, so they must not change until it returns.
type Vectors struct {
	Float32    []float32
	Float64    []float64
	Dimensions int
	Labels     []string // One a row. If nil, rows are numbered from 0, continuing across adds.
}

// File names rows in a .npy, .csv, .tsv, .json, .jsonl, .fvecs, .bvecs or .parquet file.
type File struct {
	Path   string `json:"file"`
	Labels string `json:"labels_file,omitempty"` // A file of labels, one a line.
}

// Access is how to reach a server.
type Access struct {
	Token string `json:"token,omitempty"` // HUSHMATCH_TOKEN by default.
	CA    string `json:"ca,omitempty"`    // A PEM file to trust instead of the system's; HUSHMATCH_CA by default.
}

// OpenOptions are for opening a gallery or a vault.
type OpenOptions struct {
	Access
	Home string `json:"home,omitempty"` // The folder for this client's pins and caches.
}

// Metric is how nearness is measured.
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	Cosine    Metric = "cosine"
	Dot       Metric = "dot"
)

// Match is one row that a search found.
type Match struct {
	Label    string  `json:"label"`
	Distance float64 `json:"distance"` // In the rows' own units. Only a vault gives it.
	Squared  uint64  `json:"squared"`  // Between the quantised vectors. Only a vault gives it, and not under Dot.
}

// Added is what an add did.
type Added struct {
	Added int `json:"added"`
	Rows  int `json:"rows"` // How many rows the collection now has.
}

// Info is a collection's size and settings.
type Info struct {
	Rows       int     `json:"rows"`
	Dimensions int     `json:"dimensions"`
	Metric     Metric  `json:"metric"`
	Precision  string  `json:"precision"`
	Scale      float64 `json:"scale"`
	Agreement  float64 `json:"agreement"` // The share of float search's ten nearest that a sample kept.

	// A gallery's.
	Threshold *float64 `json:"threshold"`
	MaxK      int      `json:"max_k"`
	ServeDGK  bool     `json:"serve_dgk"`

	// A vault's.
	Engine  string `json:"engine"`
	KeyBits int    `json:"key_bits"`
	Bytes   int64  `json:"bytes"`
}

type opening struct {
	Place string `json:"place"`
	*OpenOptions
}

func searchOne(ctx context.Context, h *handle, query []float32, k int) ([]Match, error) {
	queries := data{Vectors: Vectors{Float32: query, Dimensions: len(query)}}
	found, err := ask[[][]Match](ctx, h, "search", options{"k": k}, queries)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func remove(ctx context.Context, h *handle, labels []string) (int, error) {
	return ask[int](ctx, h, "remove", options{}, data{Vectors: Vectors{Labels: labels}})
}
