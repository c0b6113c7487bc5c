package dev.gantry.image;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A SPIR-V module: what it says of its kernels and globals, which vendors' libraries do not tell.
 * It never changes, and is independent of the memory that it was read from. Each method throws an
 * {@link OffloadException} with {@link ErrorCode#INVALID_BINARY} where it meets damage.
 */
public final class Spirv {
  /** The kernel that {@link #withLocator} adds. */
  public static final String LOCATOR = "__gantry_locate_globals";

  private static final int HEADER_WORDS = 5;
  private static final int MAGIC = 0x07230203;
  private static final int LINKAGE_DECORATION = 41;

  // Storage classes.
  private static final int CONSTANT_MEMORY = 0;
  private static final int GROUP_MEMORY = 4;
  static final int GLOBAL_MEMORY = 5;

  /** What a parameter takes. */
  public enum Kind {
    /** A truth value, an integer or a floating-point number. */
    NUMBER,
    /** An address in the device's memory. */
    POINTER,
    /** The launch's dynamic shared memory. Its argument is ignored. */
    GROUP_POINTER
  }

  /**
   * A kernel's parameter.
   *
   * @param offset where it starts among a launch's arguments
   * @param sizeBytes its size there, which is 0 for one that {@link #read} has added
   * @param kind what it takes
   */
  public record Parameter(int offset, int sizeBytes, Kind kind) {
    /** Returns where it ends among a launch's arguments. */
    public int end() {
      return offset + sizeBytes;
    }
  }

  private final int[] words;
  final int[] header;
  final List<SpirvInstruction> instructions = new ArrayList<>();
  private final Map<Integer, SpirvInstruction> definitions = new HashMap<>();
  private final NavigableMap<String, Integer> kernels = new TreeMap<>();
  private final Map<String, Integer> linked = new TreeMap<>();

  Spirv(int[] words) {
    this.words = words;
    if (words[0] != MAGIC) {
      throw SpirvInstruction.corrupt("does not start with the magic number");
    }
    header = Arrays.copyOf(words, HEADER_WORDS);
    int at = HEADER_WORDS;
    while (at < words.length) {
      int end = at + (words[at] >>> Short.SIZE);
      if (end <= at || end > words.length) {
        throw SpirvInstruction.corrupt(
            "is cut short, or has an impossible instruction at word " + at);
      }
      add(new SpirvInstruction(words[at] & 0xFFFF, Arrays.copyOfRange(words, at + 1, end)));
      at = end;
    }
    requireWhole();
  }

  /**
   * Reads a module, and checks that it is whole. A kernel that calls {@code gantry_dynamic_shared}
   * gets a last parameter for that memory, so give the vendor's library {@link #code}.
   */
  public static Spirv read(MemorySegment bytes) {
    if (bytes.byteSize() % Integer.BYTES != 0 || bytes.byteSize() < HEADER_WORDS * Integer.BYTES) {
      throw SpirvInstruction.corrupt("is cut short");
    }
    Spirv module = new Spirv(bytes.toArray(ValueLayout.JAVA_INT_UNALIGNED));
    Integer imported = module.linked.get(SpirvSharedMemory.IMPORT);
    return imported == null ? module : SpirvSharedMemory.addTo(module, imported);
  }

  /** Tells whether memory starts as SPIR-V does. */
  public static boolean matches(MemorySegment bytes) {
    return new Bytes(bytes, "the image").startsWith(MAGIC);
  }

  /** Returns the module's bytes, read-only and on the Java heap. */
  public MemorySegment code() {
    return MemorySegment.ofArray(words).asReadOnly();
  }

  /** Returns the symbols of its kernels, for {@link KernelSymbol#find}. */
  public NavigableSet<String> kernels() {
    return Collections.unmodifiableNavigableSet(kernels.navigableKeySet());
  }

  /** Returns the names of its visible variables in global or constant memory, sorted. */
  public List<String> globals() {
    return linked.keySet().stream().filter(this::hasGlobal).toList();
  }

  /** Tells whether a name is one of {@link #globals}. */
  public boolean hasGlobal(String name) {
    return variable(name)
        .filter(found -> found.operand(2) == GLOBAL_MEMORY || found.operand(2) == CONSTANT_MEMORY)
        .isPresent();
  }

  /** Returns the kernels of {@link #withConstructors} that have to run after loading, in order. */
  public List<String> constructors() {
    return new SpirvConstructors(this).constructors();
  }

  /** Likewise for those that have to run before unloading. */
  public List<String> destructors() {
    return new SpirvConstructors(this).destructors();
  }

  /**
   * Returns the module with a kernel for each constructor and destructor, since SPIR-V has no other
   * way to run them. Each takes no arguments, and is meant for one thread.
   */
  public Spirv withConstructors() {
    return new SpirvConstructors(this).withKernels();
  }

  /**
   * Returns the module with the kernel {@link #LOCATOR}, for a library that does not tell where
   * globals lie. It is meant for one thread, and takes one pointer. There it writes two words of 64
   * bits for each of {@link #globals}: the address and the size. A module without globals gets no
   * kernel.
   */
  public Spirv withLocator() {
    return globals().isEmpty() ? this : SpirvLocator.addTo(this);
  }

  /** Finds a variable by the name under which it is linked. */
  Optional<SpirvInstruction> variable(String name) {
    return Optional.ofNullable(linked.get(name))
        .map(definitions::get)
        .filter(found -> found.opcode == SpirvInstruction.VARIABLE);
  }

  /** Returns the type, constant, variable or function that has a number. */
  SpirvInstruction definition(int id) {
    SpirvInstruction found = definitions.get(id);
    if (found == null) {
      throw SpirvInstruction.corrupt("is cut short, or uses %" + id + " without defining it");
    }
    return found;
  }

  /**
   * Returns the parameters of one of its {@link #kernels}.
   *
   * @throws OffloadException with {@link ErrorCode#UNSUPPORTED} for a type that a launch cannot
   *     pass
   */
  public List<Parameter> parametersOf(KernelSymbol kernel) {
    int function = Objects.requireNonNull(kernels.get(kernel.symbol()));
    SpirvInstruction signature = definition(definition(function).operand(3));
    List<Parameter> parameters = new ArrayList<>();
    int end = 0;
    for (int index = 2; index < signature.operandCount(); index++) {
      SpirvInstruction type = definitions.get(signature.operand(index));
      int sizeBytes = type == null ? 0 : sizeOf(type);
      if (type == null || sizeBytes <= 0) {
        throw new OffloadException(
            ErrorCode.UNSUPPORTED,
            "parameter "
                + (parameters.size() + 1)
                + " of the kernel "
                + kernel.name()
                + " is not a number or a pointer to global memory; pass a structure through a"
                + " buffer, and compile with gantry cc --kernel");
      }
      boolean isAdded =
          kindOf(type) == Kind.GROUP_POINTER
              && parameters.size() == kernel.parameters().map(List::size).orElse(-1);
      parameters.add(
          isAdded
              ? new Parameter(end, 0, Kind.GROUP_POINTER)
              : new Parameter(Math.ceilDiv(end, sizeBytes) * sizeBytes, sizeBytes, kindOf(type)));
      end = parameters.getLast().end();
    }
    return List.copyOf(parameters);
  }

  private static Kind kindOf(SpirvInstruction type) {
    if (type.opcode != SpirvInstruction.TYPE_POINTER) {
      return Kind.NUMBER;
    }
    return type.operand(1) == GROUP_MEMORY ? Kind.GROUP_POINTER : Kind.POINTER;
  }

  /** Returns 0 for a type that a launch cannot pass. */
  private static int sizeOf(SpirvInstruction type) {
    return switch (type.opcode) {
      case SpirvInstruction.TYPE_BOOL -> 1;
      case SpirvInstruction.TYPE_INT, SpirvInstruction.TYPE_FLOAT -> type.operand(1) / Byte.SIZE;
      case SpirvInstruction.TYPE_POINTER ->
          Set.of(CONSTANT_MEMORY, GROUP_MEMORY, GLOBAL_MEMORY).contains(type.operand(1))
              ? Long.BYTES
              : 0;
      default -> 0;
    };
  }

  private void add(SpirvInstruction instruction) {
    instructions.add(instruction);
    switch (instruction.opcode) {
      case SpirvInstruction.ENTRY_POINT -> kernels.put(instruction.text(2), instruction.operand(1));
      case SpirvInstruction.DECORATE -> {
        if (instruction.operand(1) == LINKAGE_DECORATION) {
          linked.put(instruction.text(2), instruction.operand(0));
        }
      }
      case SpirvInstruction.TYPE_BOOL,
          SpirvInstruction.TYPE_INT,
          SpirvInstruction.TYPE_FLOAT,
          SpirvInstruction.TYPE_POINTER,
          SpirvInstruction.TYPE_FUNCTION ->
          definitions.put(instruction.operand(0), instruction);
      case SpirvInstruction.CONSTANT,
          SpirvInstruction.CONSTANT_COMPOSITE,
          SpirvInstruction.CONSTANT_NULL,
          SpirvInstruction.SPEC_CONSTANT_COMPOSITE,
          SpirvInstruction.SPEC_CONSTANT_OP,
          SpirvInstruction.CONSTANT_FUNCTION_POINTER,
          SpirvInstruction.FUNCTION,
          SpirvInstruction.VARIABLE ->
          definitions.put(instruction.operand(1), instruction);
      default -> {}
    }
  }

  /** SPIR-V does not give its own size, and a vendor's compiler may crash on a part of it. */
  private void requireWhole() {
    boolean inFunction = false;
    for (SpirvInstruction instruction : instructions) {
      switch (instruction.opcode) {
        case SpirvInstruction.FUNCTION -> inFunction = true;
        case SpirvInstruction.FUNCTION_END -> inFunction = false;
        case SpirvInstruction.ENTRY_POINT -> definition(instruction.operand(1));
        case SpirvInstruction.FUNCTION_CALL, SpirvInstruction.CONSTANT_FUNCTION_POINTER ->
            definition(instruction.operand(2));
        default -> {}
      }
    }
    if (inFunction || definitions.isEmpty()) {
      throw SpirvInstruction.corrupt("is cut short");
    }
  }
}
