package hushmatch

import (
	"context"
	"encoding/json"
)

// Vault holds encrypted rows in a store or on a server that is not trusted. Every answer is verified.
type Vault struct{ *handle }

// VaultOptions are for adding to a vault. What is zero is kept, or chosen from the data.
type VaultOptions struct {
	Metric    Metric  `json:"metric,omitempty"`    // The first add fixes it.
	Scale     float64 `json:"scale,omitempty"`     // What values are multiplied by before they are rounded.
	Precision string  `json:"precision,omitempty"` // "standard" or "high".
	Engine    string  `json:"engine,omitempty"`    // "lattice", "paillier" and so on. The first add fixes it.
	KeyBits   int     `json:"key_bits,omitempty"`  // The size of a classic engine's modulus.
}

// VaultSearch is how to search a vault.
type VaultSearch struct {
	Threshold *float64 `json:"threshold,omitempty"` // The greatest distance that matches.
}

// OpenVault opens STORE/NAME or http(s)://host:port/NAME, which need not exist yet. Options may be nil.
func OpenVault(place string, key *Key, opts *OpenOptions) (*Vault, error) {
	return create[Vault](key.held(), "open_vault", opening{place, opts})
}

// Add encrypts and adds all of the rows or none, creating the vault if need be.
func (v *Vault) Add(ctx context.Context, rows Vectors, opts *VaultOptions) (Added, error) {
	return ask[Added](ctx, v.handle, "add", struct{ *VaultOptions }{opts}, data{Vectors: rows})
}

// AddFile is [Vault.Add] for the rows of a file.
func (v *Vault) AddFile(ctx context.Context, file File, opts *VaultOptions) (Added, error) {
	return ask[Added](ctx, v.handle, "add", struct {
		File
		*VaultOptions
	}{file, opts}, data{})
}

// Search gives the k nearest rows, nearest first.
func (v *Vault) Search(ctx context.Context, query []float32, k int) ([]Match, error) {
	return searchOne(ctx, v.handle, query, k)
}

// SearchBatch is [Vault.Search] for each of the queries, in either precision and with options.
func (v *Vault) SearchBatch(ctx context.Context, queries Vectors, k int, opts *VaultSearch) ([][]Match, error) {
	return ask[[][]Match](ctx, v.handle, "search", struct {
		K int `json:"k"`
		*VaultSearch
	}{k, opts}, data{Vectors: queries})
}

// Remove removes every row that has one of the labels, and counts them. An unknown label is refused.
func (v *Vault) Remove(ctx context.Context, labels ...string) (int, error) {
	return remove(ctx, v.handle, labels)
}

// Export gives every row with its label and exactly its original values.
func (v *Vault) Export(ctx context.Context) (Vectors, error) {
	out, err := v.call(ctx, "export", options{}, data{})
	if err == nil {
		err = json.Unmarshal(out.json, &out.values)
	}
	return out.values, err
}

// ExportFile is [Vault.Export] to a file, in little memory. It counts the rows.
func (v *Vault) ExportFile(ctx context.Context, file File) (int, error) {
	return ask[int](ctx, v.handle, "export_file", file, data{})
}

// Rekey encrypts every row again under key, which this handle then uses. The old key opens nothing after.
func (v *Vault) Rekey(ctx context.Context, key *Key) error {
	return v.with(ctx, "rekey", "key", key.held())
}

// Trust accepts the vault as it is stored now, after a restore from a backup.
func (v *Vault) Trust(ctx context.Context) error {
	return v.do(ctx, "trust", options{}, data{})
}

// Info gives the vault's size and settings.
func (v *Vault) Info(ctx context.Context) (Info, error) {
	return ask[Info](ctx, v.handle, "info", options{}, data{})
}
