package hushmatch;

import java.lang.ref.Cleaner;

/** An object in the library. One that is never closed is freed after it is collected. */
public abstract class Handle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  final long id;
  private final Cleaner.Cleanable cleanable;

  Handle(Call making) {
    long made = making.run().handle();
    id = made;
    cleanable = CLEANER.register(this, () -> Library.C.close(made));
  }

  final Call call(String method) {
    return new Call(this, method);
  }

  /** Frees the object. Calls that are running finish, and later ones throw. */
  @Override
  public final void close() {
    cleanable.clean();
  }
}
