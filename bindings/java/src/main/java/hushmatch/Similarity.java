package hushmatch;

/** How alike two sets are, with a 95% interval and the check that the server's count passed. */
public record Similarity(double jaccard, double low, double high, int slots, String check) {}
