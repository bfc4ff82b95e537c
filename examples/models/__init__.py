"""Real models and photos for the examples. Nothing here is particular to hushmatch."""
