package hushmatch;

/**
 * A collection's size and settings. Only a gallery has threshold, maxK and serveDgk, and only a
 * vault has engine, keyBits and bytes; the other kind's are null.
 */
public record Info(
    long rows,
    int dimensions,
    String metric,
    String precision,
    double scale,
    double agreement,
    Double threshold,
    Integer maxK,
    Boolean serveDgk,
    String engine,
    Integer keyBits,
    Long bytes) {}
