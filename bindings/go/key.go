package hushmatch

import "context"

// Key is the one secret behind a vault, or shared by the two parties of a comparison.
// Closing it does not close the vaults and sketches that were made with it.
type Key struct{ *handle }

// GenerateKey makes a key from the operating system's generator.
func GenerateKey() (*Key, error) {
	return create[Key](&handle{}, "generate_key", options{})
}

// LoadKey reads a file that [Key.Save] or `hushmatch keygen` wrote.
func LoadKey(path string) (*Key, error) {
	return create[Key](&handle{}, "load_key", options{"path": path})
}

// ParseKey reads what [Key.Expose] gave.
func ParseKey(text string) (*Key, error) {
	return create[Key](&handle{}, "parse_key", options{"text": text})
}

// Save writes the key to a new file that only its owner can read. It never overwrites.
func (k *Key) Save(path string) error {
	return k.do(context.Background(), "save", options{"path": path}, data{})
}

// Expose gives the secret as one line of text.
func (k *Key) Expose() (string, error) {
	return ask[string](context.Background(), k.handle, "expose", options{}, data{})
}

// held is the key's handle, or nil, which calls take for a closed one.
func (k *Key) held() *handle {
	if k == nil {
		return nil
	}
	return k.handle
}
