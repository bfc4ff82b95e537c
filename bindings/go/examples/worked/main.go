// Finds the rows nearest to a query in a gallery and in a vault. The argument is a folder or a server's URL.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"hushmatch"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, store := context.Background(), os.Args[1]
	rows := hushmatch.Vectors{
		Float32:    []float32{.10, -.05, .30, .04, -.40, .22, .01, .09, .13, -.08, .35, .06},
		Dimensions: 4,
		Labels:     []string{"101", "102", "103"},
	}
	query := []float32{.12, -.07, .33, .05}

	gallery := must(hushmatch.OpenGallery(store+"/staff", nil))
	defer gallery.Close()
	must(gallery.Add(ctx, rows, &hushmatch.GalleryOptions{Scale: 100}))
	for _, match := range must(gallery.Search(ctx, query, 3)) {
		fmt.Println("gallery", match.Label)
	}

	key := must(hushmatch.GenerateKey())
	defer key.Close()
	vault := must(hushmatch.OpenVault(store+"/photos", key, nil))
	defer vault.Close()
	must(vault.Add(ctx, rows, &hushmatch.VaultOptions{Scale: 100}))
	for _, match := range must(vault.Search(ctx, query, 3)) {
		fmt.Println("vault", match.Label, match.Distance)
	}
}
