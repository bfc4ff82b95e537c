//! The hushmatch server: HTTP and WebSocket, tokens, limits and metrics.
