package dev.gantry.tool.check;

import dev.gantry.spi.tool.Scope;
import dev.gantry.spi.tool.Storage;

/** Names a storage in a map, in the order of the addresses on each device. */
record Place(int device, long address) implements Comparable<Place> {
  Place(Scope scope, Storage storage) {
    this(scope.device().number(), storage.deviceAddress());
  }

  @Override
  public int compareTo(Place other) {
    return device != other.device
        ? Integer.compare(device, other.device)
        : Long.compare(address, other.address);
  }
}
