package hushmatch;

import java.util.HashMap;
import java.util.Map;

/** Options that are set by chained calls. What is not set is kept, or has its default. */
abstract class Options<T extends Options<T>> {
  final Map<String, Object> values = new HashMap<>();

  @SuppressWarnings("unchecked")
  final T with(String name, Object value) {
    values.put(name, value);
    return (T) this;
  }
}
