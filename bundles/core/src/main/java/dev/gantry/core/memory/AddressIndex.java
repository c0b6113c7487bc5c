package dev.gantry.core.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map from addresses to objects: a B+ tree with unboxed keys that reuses its nodes, so a
 * steady state allocates nothing. Even its queries need the owner's lock, as they remember a leaf.
 */
public final class AddressIndex<T> {
  private static final int FANOUT = 48;
  private static final int MAX_SPARE_NODES = 1024;

  /** A leaf's slots hold values. An inner node's hold nodes, with a lower bound of each as key. */
  private static final class Node {
    final long[] keys = new long[FANOUT];
    final @Nullable Object[] slots = new Object[FANOUT];
    int count;
    boolean leaf = true;
    @Nullable Node parent;
    @Nullable Node previous;
    @Nullable Node next;

    /** Returns the position of the last key that is not above {@code key}, or -1. */
    int floor(long key) {
      int low = 0;
      int high = count;
      while (high - low > 6) {
        int middle = (low + high) >>> 1;
        if (keys[middle] <= key) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      while (low < high && keys[low] <= key) {
        low++;
      }
      return low - 1;
    }

    Node child(int position) {
      return (Node) Objects.requireNonNull(slots[position]);
    }

    int positionOf(Node child) {
      int position = 0;
      while (!child.equals(slots[position])) {
        position++;
      }
      return position;
    }
  }

  private final ArrayDeque<Node> spare = new ArrayDeque<>();
  private Node root = new Node();
  private Node lastUsed = root;
  private int size;

  public int size() {
    return size;
  }

  public @Nullable T get(long key) {
    Node leaf = leafFor(key);
    int position = leaf.floor(key);
    return position >= 0 && leaf.keys[position] == key ? value(leaf, position) : null;
  }

  /** Returns the value with the greatest key that is not above this one. */
  public @Nullable T floor(long key) {
    Node leaf = leafFor(key);
    int position = leaf.floor(key);
    if (position >= 0) {
      return value(leaf, position);
    }
    Node previous = leaf.previous;
    return previous == null ? null : value(previous, previous.count - 1);
  }

  /** Returns the value with the least key that is above this one. */
  public @Nullable T higher(long key) {
    Node leaf = leafFor(key);
    int position = leaf.floor(key) + 1;
    if (position < leaf.count) {
      return value(leaf, position);
    }
    Node next = leaf.next;
    return next == null ? null : value(next, 0);
  }

  /** Adds a key that is not there yet. */
  public void add(long key, T value) {
    Node leaf = leafFor(key);
    insert(leaf, leaf.floor(key) + 1, key, value);
    size++;
  }

  /** Removes a key if it is there. */
  public void remove(long key) {
    Node leaf = leafFor(key);
    int position = leaf.floor(key);
    if (position >= 0 && leaf.keys[position] == key) {
      delete(leaf, position);
      size--;
    }
  }

  /** Returns a copy of the values, in the order of their keys. */
  public List<T> values() {
    List<T> values = new ArrayList<>(size);
    for (Node leaf = descend(Long.MIN_VALUE); leaf != null; leaf = leaf.next) {
      for (int position = 0; position < leaf.count; position++) {
        values.add(value(leaf, position));
      }
    }
    return values;
  }

  @SuppressWarnings("unchecked")
  private T value(Node leaf, int position) {
    return (T) Objects.requireNonNull(leaf.slots[position]);
  }

  private Node leafFor(long key) {
    Node leaf = root;
    if (leaf.leaf) {
      return leaf;
    }
    leaf = lastUsed;
    if (leaf.leaf
        && leaf.count > 0
        && key >= leaf.keys[0]
        && (key <= leaf.keys[leaf.count - 1] || leaf.next == null)) {
      return leaf;
    }
    lastUsed = descend(key);
    return lastUsed;
  }

  private Node descend(long key) {
    Node node = root;
    while (!node.leaf) {
      node = node.child(Math.max(node.floor(key), 0));
    }
    return node;
  }

  private void insert(Node node, int position, long key, Object slot) {
    if (node.count == FANOUT) {
      splitAndInsert(node, position, key, slot);
      return;
    }
    for (int from = node.count; from > position; from--) {
      node.keys[from] = node.keys[from - 1];
      node.slots[from] = node.slots[from - 1];
    }
    node.keys[position] = key;
    node.slots[position] = slot;
    node.count++;
    if (!node.leaf) {
      ((Node) slot).parent = node;
    }
  }

  private void splitAndInsert(Node left, int position, long key, Object slot) {
    // Keys that arrive in order would otherwise leave every node half empty.
    int kept = position == FANOUT && left.leaf && left.next == null ? FANOUT : FANOUT / 2;
    Node right = newNode(left.leaf);
    for (int from = kept; from < FANOUT; from++) {
      insert(right, right.count, left.keys[from], Objects.requireNonNull(left.slots[from]));
      left.slots[from] = null;
    }
    left.count = kept;
    if (left.leaf) {
      link(right, left.next);
      link(left, right);
    }
    if (position > kept || kept == FANOUT) {
      insert(right, position - kept, key, slot);
    } else {
      insert(left, position, key, slot);
    }
    Node parent = left.parent;
    if (parent == null) {
      root = parent = newNode(false);
      insert(parent, 0, Long.MIN_VALUE, left);
    }
    insert(parent, parent.positionOf(left) + 1, right.keys[0], right);
  }

  /** Nodes are dropped when empty and never merged, so the depth follows the largest size. */
  private void delete(Node node, int position) {
    int count = --node.count;
    for (int to = position; to < count; to++) {
      node.keys[to] = node.keys[to + 1];
      node.slots[to] = node.slots[to + 1];
    }
    node.slots[count] = null;
    Node parent = node.parent;
    if (count == 0 && parent != null) {
      link(node.previous, node.next);
      delete(parent, parent.positionOf(node));
      recycle(node);
    } else if (!node.leaf) {
      if (position == 0) {
        inheritLowerBound(node);
      }
      collapseRoot();
    }
  }

  /**
   * The child that became first now covers its lost sibling's range, and so do its first children.
   */
  private static void inheritLowerBound(Node inner) {
    for (Node node = inner; !node.leaf; node = node.child(0)) {
      node.keys[0] = Long.MIN_VALUE;
    }
  }

  private void collapseRoot() {
    while (!root.leaf && root.count == 1) {
      Node old = root;
      root = old.child(0);
      root.parent = null;
      old.slots[0] = null;
      recycle(old);
    }
  }

  private static void link(@Nullable Node first, @Nullable Node second) {
    if (first != null) {
      first.next = second;
    }
    if (second != null) {
      second.previous = first;
    }
  }

  private Node newNode(boolean leaf) {
    Node node = spare.isEmpty() ? new Node() : spare.pop();
    node.leaf = leaf;
    return node;
  }

  private void recycle(Node node) {
    node.count = 0;
    node.parent = null;
    node.previous = null;
    node.next = null;
    if (spare.size() < MAX_SPARE_NODES) {
      spare.push(node);
    }
  }
}
