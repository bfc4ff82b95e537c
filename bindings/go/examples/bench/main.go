// Prints the median times of a vault's search and add. The argument is a store to work in.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"hushmatch"
)

const count, dimensions = 100_000, 128

func medianMs(runs int, work func(run int) error) float64 {
	times := make([]time.Duration, runs)
	for run := range times {
		start := time.Now()
		if err := work(run); err != nil {
			log.Fatal(err)
		}
		times[run] = time.Since(start)
	}
	slices.Sort(times)
	return times[runs/2].Seconds() * 1e3
}

func main() {
	rows := hushmatch.Vectors{Float32: make([]float32, count*dimensions), Dimensions: dimensions}
	state := uint32(1)
	for at := range rows.Float32 {
		state = state*1664525 + 1013904223
		rows.Float32[at] = float32(state>>8)/16777216 - 0.5
	}
	for row := range count {
		rows.Labels = append(rows.Labels, fmt.Sprint("row-", row))
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	key, err := hushmatch.GenerateKey()
	if err != nil {
		log.Fatal(err)
	}
	open := func(run int) *hushmatch.Vault {
		vault, err := hushmatch.OpenVault(fmt.Sprint(os.Args[1], "/", run), key, nil)
		if err != nil {
			log.Fatal(err)
		}
		return vault
	}

	add := medianMs(3, func(run int) error {
		vault := open(run)
		defer vault.Close()
		_, err := vault.Add(ctx, rows, nil)
		return err
	})
	vault := open(0)
	search := medianMs(101, func(run int) error {
		_, err := vault.Search(ctx, rows.Float32[run*dimensions:][:dimensions], 10)
		return err
	})
	fmt.Printf("{\"search_ms\":%.3f,\"add_ms\":%.3f}\n", search, add)
}
