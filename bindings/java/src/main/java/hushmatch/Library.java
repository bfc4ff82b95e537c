package hushmatch;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** The C interface, as hushmatch.h declares it. Sizes are longs, so it needs a 64-bit platform. */
interface Library extends com.sun.jna.Library {
  Library C = load();

  Pointer call(long handle, String method, byte[] options, Data data, long ticket);

  void free(Pointer reply);

  void close(long handle);

  long ticket();

  private static Library load() {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String resource = "/hushmatch/" + platform + "/" + System.mapLibraryName("hushmatch");
    FunctionMapper prefixed = (library, method) -> "hushmatch_" + method.getName();
    try {
      var file = Native.extractFromResourcePath(resource, Library.class.getClassLoader());
      return Native.load(file.getPath(), Library.class, Map.of(OPTION_FUNCTION_MAPPER, prefixed));
    } catch (IOException cause) {
      throw new UncheckedIOException("cannot unpack hushmatch's library for " + platform, cause);
    }
  }

  /** HushmatchData. */
  @Structure.FieldOrder({
    "floats", "doubles", "valueCount", "dimensions", "bytes", "byteCount", "offsets",
    "stringCount", "integers", "integerCount"
  })
  final class Data extends Structure {
    public Pointer floats;
    public Pointer doubles;
    public long valueCount;
    public long dimensions;
    public Pointer bytes;
    public long byteCount;
    public Pointer offsets;
    public long stringCount;
    public Pointer integers;
    public long integerCount;
  }

  /** HushmatchReply. */
  @Structure.FieldOrder({
    "error", "text", "textSize", "retryAfter", "handle", "floats", "doubles", "valueCount"
  })
  final class Reply extends Structure {
    public Pointer error;
    public Pointer text;
    public long textSize;
    public double retryAfter;
    public long handle;
    public Pointer floats;
    public Pointer doubles;
    public long valueCount;

    Reply(Pointer reply) {
      super(reply);
      read();
    }
  }
}
