package hushmatch;

/** How many rows an add added, and how many the collection now has. */
public record Added(long added, long rows) {}
