package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The {@code ol_error_struct_t}s that C is given. C never frees one, so equal errors share theirs.
 */
final class ErrorRecords {
  /** Beyond this many distinct messages, an error has only its code's name. */
  private static final int MAX_DISTINCT = 10_000;

  private record Key(ErrorCode code, String details) {}

  private final Map<Key, Long> records = new ConcurrentHashMap<>();

  long of(OffloadException failure) {
    Key key = new Key(failure.code(), failure.getMessage());
    boolean room = records.size() < MAX_DISTINCT || records.containsKey(key);
    return records.computeIfAbsent(
        room ? key : new Key(failure.code(), failure.code().name()), ErrorRecords::make);
  }

  private static long make(Key key) {
    return Arena.global()
        .allocateFrom(
            ValueLayout.JAVA_LONG,
            key.code().number(),
            Arena.global().allocateFrom(key.details()).address())
        .address();
  }
}
