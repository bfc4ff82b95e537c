package hushmatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.ByteArrayOutputStream;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;

/** One call into the library: gather its arguments, then run it once. */
final class Call {
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .serializeNulls()
          .create();

  private final Handle handle;
  private final String method;
  private final Map<String, Object> options = new HashMap<>();
  private final Library.Data data = new Library.Data();
  private final List<Memory> copies = new ArrayList<>();

  /** What the library reads or names during the call, and so must not be collected. */
  private final List<Object> lent = new ArrayList<>();

  /** What a call returned, in Java's memory. */
  record Result(String json, long handle, Buffer values) {
    <T> T as(Class<T> type) {
      return JSON.fromJson(json, type);
    }
  }

  /** A call on {@code handle}, or on no object if that is null. */
  Call(Handle handle, String method) {
    this.handle = handle;
    this.method = method;
  }

  Call option(String name, Object value) {
    lent.add(value);
    if (value instanceof Handle other) {
      value = other.id;
    } else if (value instanceof Path) {
      value = value.toString();
    }
    options.put(name, value);
    return this;
  }

  Call options(Options<?> given) {
    given.values.forEach(this::option);
    return this;
  }

  Call rows(Vectors rows) {
    if (rows.labels() != null) {
      strings(rows.labels());
    }
    lent.add(rows);
    data.dimensions = rows.dimensions();
    data.valueCount = rows.values().remaining();
    if (rows.values() instanceof FloatBuffer floats) {
      data.floats = inPlace(floats, floats.order());
      if (data.floats == null) {
        data.floats = allocate(data.valueCount * Float.BYTES);
        copy(floats, data.floats, Float.BYTES, (to, from) -> to.asFloatBuffer().put(from));
      }
    } else if (rows.values() instanceof DoubleBuffer doubles) {
      data.doubles = inPlace(doubles, doubles.order());
      if (data.doubles == null) {
        data.doubles = allocate(data.valueCount * Double.BYTES);
        copy(doubles, data.doubles, Double.BYTES, (to, from) -> to.asDoubleBuffer().put(from));
      }
    }
    return this;
  }

  /** Packs elements that are strings or byte arrays. */
  Call strings(List<?> elements) {
    var bytes = new ByteArrayOutputStream();
    int[] offsets = new int[elements.size() + 1];
    for (Object element : elements) {
      bytes.writeBytes(element instanceof byte[] raw ? raw : utf8((String) element));
      offsets[(int) ++data.stringCount] = bytes.size();
    }
    data.byteCount = bytes.size();
    data.bytes = allocate(bytes.size());
    data.bytes.write(0, bytes.toByteArray(), 0, bytes.size());
    data.offsets = allocate((long) offsets.length * Integer.BYTES);
    data.offsets.write(0, offsets, 0, offsets.length);
    return this;
  }

  Call integers(long[] elements) {
    data.integerCount = elements.length;
    data.integers = allocate(data.integerCount * Long.BYTES);
    data.integers.write(0, elements, 0, elements.length);
    return this;
  }

  Result run() {
    Pointer reply = null;
    try {
      byte[] json = utf8(JSON.toJson(options) + "\0");
      reply = new Ticket().call(json);
      return read(new Library.Reply(reply));
    } finally {
      Library.C.free(reply);
      copies.forEach(Memory::close);
      Reference.reachabilityFence(this);
    }
  }

  private static Result read(Library.Reply reply) {
    String text = new String(reply.text.getByteArray(0, Math.toIntExact(reply.textSize)), UTF_8);
    if (reply.error != null) {
      var kind = HushmatchException.Kind.valueOf(reply.error.getString(0).toUpperCase(Locale.ROOT));
      throw new HushmatchException(kind, text, Duration.ofNanos((long) (reply.retryAfter * 1e9)));
    }
    int count = Math.toIntExact(reply.valueCount);
    Buffer values = null;
    if (reply.floats != null) {
      values = FloatBuffer.wrap(reply.floats.getFloatArray(0, count));
    } else if (reply.doubles != null) {
      values = DoubleBuffer.wrap(reply.doubles.getDoubleArray(0, count));
    }
    return new Result(text, reply.handle, values);
  }

  /** Java would write half a surrogate pair as "?", and so make different strings equal. */
  private static byte[] utf8(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (!text.equals(new String(bytes, UTF_8))) {
      throw new HushmatchException(
          HushmatchException.Kind.INPUT, "a string holds half of a surrogate pair", Duration.ZERO);
    }
    return bytes;
  }

  private static Pointer inPlace(Buffer values, ByteOrder order) {
    boolean readable = values.isDirect() && order == ByteOrder.nativeOrder();
    return readable ? Native.getDirectBufferPointer(values) : null;
  }

  /** Copies in steps, since a byte buffer spans under 2 GiB. */
  private static <T extends Buffer> void copy(
      T values, Pointer target, long width, BiConsumer<ByteBuffer, T> put) {
    for (int end = values.limit(); values.position() < end; ) {
      values.limit(values.position() + Math.min(end - values.position(), 1 << 24));
      ByteBuffer part = target.getByteBuffer(values.position() * width, values.remaining() * width);
      put.accept(part, values);
    }
  }

  private Memory allocate(long size) {
    var memory = new Memory(Math.max(size, 1));
    copies.add(memory);
    return memory;
  }

  /** The JVM closes an interruptible channel when its thread is interrupted, which cancels. */
  private final class Ticket extends AbstractInterruptibleChannel {
    private final long id = Library.C.ticket();

    Pointer call(byte[] json) {
      begin();
      try {
        return Library.C.call(handle == null ? 0 : handle.id, method, json, data, id);
      } finally {
        implCloseChannel();
        try {
          end(true);
        } catch (AsynchronousCloseException interrupted) {
          // The reply says whether the call was cancelled or had already succeeded.
        }
      }
    }

    @Override
    protected void implCloseChannel() {
      Library.C.close(id);
    }
  }
}
