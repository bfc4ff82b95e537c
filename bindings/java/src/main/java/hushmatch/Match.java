package hushmatch;

/**
 * One row that a search found.
 *
 * @param label the row's label
 * @param distance in the rows' own units; null from a gallery
 * @param squared the exact distance between the quantised vectors; null from a gallery or for dot
 */
public record Match(String label, Double distance, Long squared) {}
