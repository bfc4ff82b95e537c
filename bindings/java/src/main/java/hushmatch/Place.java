package hushmatch;

import java.nio.file.Path;

/** Where a collection or a server is, and how to reach it. */
public final class Place extends Options<Place> {
  private Place() {}

  /** A collection, as STORE/NAME or http(s)://host:port/NAME, or a server's URL. */
  public static Place of(String location) {
    return new Place().with("place", location);
  }

  /** The token to show a server, in place of HUSHMATCH_TOKEN. */
  public Place token(String token) {
    return with("token", token);
  }

  /** A PEM file to trust instead of the system's certificates, in place of HUSHMATCH_CA. */
  public Place ca(Path file) {
    return with("ca", file);
  }

  /** The folder for this client's pins and caches of a collection, in place of HUSHMATCH_HOME. */
  public Place home(Path folder) {
    return with("home", folder);
  }
}
