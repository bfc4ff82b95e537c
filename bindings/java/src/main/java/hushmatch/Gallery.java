package hushmatch;

/** Plain rows that a client can search without showing its query, learning only labels. */
public final class Gallery extends VectorCollection<Gallery.Add, Gallery.Search> {
  private Gallery(Call making) {
    super(making);
  }

  /** Opens STORE/NAME or http(s)://host:port/NAME, which need not exist yet. */
  public static Gallery open(String place) {
    return open(Place.of(place));
  }

  /** As {@link #open(String)}, with a token or certificates. */
  public static Gallery open(Place place) {
    return new Gallery(new Call(null, "open_gallery").options(place));
  }

  /** Changes the gallery's settings. */
  public void set(Settings settings) {
    call("set").options(settings).run();
  }

  /** How to add to a gallery. */
  public static final class Add extends AddOptions<Add> {
    /** The greatest distance that matches. */
    public Add threshold(double threshold) {
      return with("threshold", threshold);
    }

    /** The most labels that one query may ask for. */
    public Add maxK(int maxK) {
      return with("max_k", maxK);
    }
  }

  /** How to search a gallery. */
  public static final class Search extends Options<Search> {
    /** The cryptography to search on: "lattice" or "dgk". */
    public Search engine(String engine) {
      return with("engine", engine);
    }

    /** The size of the dgk modulus. */
    public Search keyBits(int bits) {
      return with("key_bits", bits);
    }
  }

  /** Changes to a gallery. What is not set stays as it is. */
  public static final class Settings extends Options<Settings> {
    /** The greatest distance that matches. */
    public Settings threshold(double threshold) {
      return with("threshold", threshold);
    }

    /** Lifts the threshold. */
    public Settings noThreshold() {
      return with("threshold", null);
    }

    /** The most labels that one query may ask for. */
    public Settings maxK(int maxK) {
      return with("max_k", maxK);
    }

    /** Whether a server answers on dgk, where a dishonest client can read rows. */
    public Settings serveDgk(boolean serve) {
      return with("serve_dgk", serve);
    }
  }
}
