package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ParameterType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads a kernel's parameter types from its symbol. gantry/kernel.h has clang mangle a kernel's
 * name as the Itanium C++ ABI does, so that arguments can be checked and converted.
 */
final class MangledSignature {
  /** It also limits how deep types nest. */
  private static final int MAX_CHARS = 1024;

  private final String symbol;
  private int at;

  /**
   * The types that {@code S_}, {@code S0_} and so on stand for; empty for one that cannot be
   * passed.
   */
  private final List<Optional<ParameterType>> seen = new ArrayList<>();

  private MangledSignature(String symbol, int at) {
    this.symbol = symbol;
    this.at = at;
  }

  static String prefixOf(String name) {
    return "_Z" + name.getBytes(StandardCharsets.UTF_8).length + name;
  }

  static List<ParameterType> read(String name, String symbol) {
    if (symbol.length() > prefixOf(name).length() + MAX_CHARS) {
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          "the parameters of the kernel "
              + name
              + " take over "
              + MAX_CHARS
              + " characters of its symbol");
    }
    MangledSignature reader = new MangledSignature(symbol, prefixOf(name).length());
    List<ParameterType> types = new ArrayList<>();
    while (reader.at < symbol.length() && !symbol.equals(prefixOf(name) + "v")) {
      Optional<ParameterType> type;
      try {
        type = reader.type();
      } catch (IndexOutOfBoundsException | NumberFormatException unknownForm) {
        type = Optional.empty();
      }
      if (type.isEmpty()) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED,
            "parameter "
                + (types.size() + 1)
                + " of the kernel "
                + name
                + " is not an integer, float, double or pointer; pass a structure through a buffer, and an enum as an int");
      }
      types.add(type.get());
    }
    return types;
  }

  private Optional<ParameterType> type() {
    char code = symbol.charAt(at++);
    return switch (code) {
      case 'c', 'a' -> Optional.of(ParameterType.INT8);
      case 'b', 'h' -> Optional.of(ParameterType.UINT8);
      case 's' -> Optional.of(ParameterType.INT16);
      case 't' -> Optional.of(ParameterType.UINT16);
      case 'i', 'j' -> Optional.of(ParameterType.INT32);
      case 'l', 'm', 'x', 'y' -> Optional.of(ParameterType.INT64);
      case 'f' -> Optional.of(ParameterType.FLOAT);
      case 'd' -> Optional.of(ParameterType.DOUBLE);
      case 'P' -> afterInnerType(Optional.of(ParameterType.POINTER));
      case 'C', 'R', 'O' -> afterInnerType(Optional.empty());
      case 'r', 'V', 'K' -> {
        while ("VK".indexOf(symbol.charAt(at)) >= 0) {
          at++;
        }
        yield remember(type());
      }
      case 'S' -> withTemplateArguments(substitution());
      case 'A' -> {
        upToUnderscore();
        yield afterInnerType(Optional.empty());
      }
      case 'U' -> { // A vendor's qualifier, such as _Atomic.
        skipName();
        yield afterInnerType(Optional.empty());
      }
      case 'D' -> extendedType();
      case 'F' -> { // A function's result and parameters.
        upToEnd(this::type);
        yield remember(Optional.empty());
      }
      case 'M' -> { // A pointer to a member.
        type();
        yield afterInnerType(Optional.empty());
      }
      case 'N' -> {
        upToEnd(this::partOfName);
        yield Optional.empty();
      }
      case 'v', 'e', 'n', 'o', 'g', 'w', 'z' -> Optional.empty();
      default -> {
        at--;
        yield withTemplateArguments(name());
      }
    };
  }

  private Optional<ParameterType> extendedType() {
    switch (symbol.charAt(at++)) {
      case 'v' -> { // A vector.
        upToUnderscore();
        afterInnerType(Optional.empty());
      }
      case 'F' -> { // _Float16 and its like.
        number();
        at++;
      }
      case 'B', 'U' -> { // _BitInt.
        upToUnderscore();
        remember(Optional.empty());
      }
      case 'o' -> type(); // A function that does not throw.
      default -> {}
    }
    return Optional.empty();
  }

  private Optional<ParameterType> substitution() {
    if (skip('t')) { // A name in std.
      return name();
    }
    if (Character.isLowerCase(symbol.charAt(at))) { // One of std's own types.
      at++;
      return Optional.empty();
    }
    String number = upToUnderscore();
    return seen.get(number.isEmpty() ? 0 : Integer.parseInt(number, 36) + 1);
  }

  private void partOfName() {
    withTemplateArguments(skip('S') ? substitution() : name());
  }

  private Optional<ParameterType> name() {
    skipName();
    return remember(Optional.empty());
  }

  private Optional<ParameterType> withTemplateArguments(Optional<ParameterType> type) {
    if (!skip('I')) {
      return type;
    }
    upToEnd(this::templateArgument);
    return remember(Optional.empty());
  }

  private void templateArgument() {
    if (skip('J')) { // A pack.
      upToEnd(this::templateArgument);
    } else if (skip('L')) { // A value.
      type();
      upToEnd(() -> at++);
    } else {
      type();
    }
  }

  private void upToEnd(Runnable part) {
    while (symbol.charAt(at) != 'E') {
      part.run();
    }
    at++;
  }

  private boolean skip(char expected) {
    boolean isNext = at < symbol.length() && symbol.charAt(at) == expected;
    at += isNext ? 1 : 0;
    return isNext;
  }

  private Optional<ParameterType> afterInnerType(Optional<ParameterType> outer) {
    type();
    return remember(outer);
  }

  private Optional<ParameterType> remember(Optional<ParameterType> type) {
    seen.add(type);
    return type;
  }

  private String upToUnderscore() {
    String text = symbol.substring(at, symbol.indexOf('_', at));
    at += text.length() + 1;
    return text;
  }

  private void skipName() {
    int length = number();
    at += Math.min(length, symbol.length());
  }

  private int number() {
    int digits = at;
    while (Character.isDigit(symbol.charAt(at))) {
      at++;
    }
    return Integer.parseInt(symbol.substring(digits, at));
  }
}
