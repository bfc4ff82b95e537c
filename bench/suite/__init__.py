"""The benchmark behind docs/performance.md. Start it with bench/run."""
