"""The server, with its vaults held and scanned by Ray actors. It needs the `ray` extra.

Run `python -m hushmatch.ray serve STORE --shards N`. Importing this package does not import Ray.
"""
