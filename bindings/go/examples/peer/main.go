// Go's side of bindings/interop: searches a vault that Python wrote, and compares a set with Python's.
// The arguments are a key file, the vault and a server.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"hushmatch"
)

func run(ctx context.Context, keyFile, place, server string) error {
	key, err := hushmatch.LoadKey(keyFile)
	if err != nil {
		return err
	}
	vault, err := hushmatch.OpenVault(place, key, nil)
	if err != nil {
		return err
	}
	matches, err := vault.Search(ctx, []float32{.12, -.07, .33, .05}, 3)
	if err != nil {
		return err
	}
	for _, match := range matches {
		fmt.Printf("%x %d\n", match.Label, match.Squared)
	}

	sketch, err := hushmatch.NewSketch(key, "interop", nil)
	if err != nil {
		return err
	}
	err = errors.Join(sketch.UpdateInts(ctx, 1, -2), sketch.Update(ctx, "3", "é\x00🙂", "\xff", "theirs"))
	if err != nil {
		return err
	}
	similarity, err := sketch.Compare(ctx, server, hushmatch.CompareOptions{Me: "other", Peer: "python"})
	fmt.Println(similarity.Jaccard * float64(similarity.Slots))
	return err
}

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}
