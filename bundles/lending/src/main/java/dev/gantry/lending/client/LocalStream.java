package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.SharedNetwork;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.Launch;
import dev.gantry.spi.ffi.NativeMemory;

/**
 * A queue's commands for a worker. A copy that has shared memory on its host side sends no bytes.
 */
final class LocalStream extends RemoteStream {
  private final LocalDevice device;
  private final SharedBlocks blocks;

  LocalStream(LocalDevice device, Channel channel) {
    super(device, channel);
    this.device = device;
    blocks = device.blocks;
  }

  @Override
  public void copyToDevice(long deviceAddress, long hostAddress, long sizeBytes) {
    if (!copyInBulk(true, deviceAddress, hostAddress, sizeBytes)) {
      super.copyToDevice(inWorker(deviceAddress), hostAddress, sizeBytes);
    }
  }

  @Override
  public void copyToHost(long hostAddress, long deviceAddress, long sizeBytes) {
    if (!copyInBulk(false, deviceAddress, hostAddress, sizeBytes)) {
      super.copyToHost(hostAddress, inWorker(deviceAddress), sizeBytes);
    }
  }

  @Override
  public void copyOnDevice(long toAddress, long fromAddress, long sizeBytes) {
    if (isHostsAlone(fromAddress, sizeBytes)) {
      copyToDevice(toAddress, fromAddress, sizeBytes);
    } else if (isHostsAlone(toAddress, sizeBytes)) {
      copyToHost(toAddress, fromAddress, sizeBytes);
    } else {
      super.copyOnDevice(inWorker(toAddress), inWorker(fromAddress), sizeBytes);
    }
  }

  @Override
  public void copyBetween(
      DeviceInfo to, long toAddress, DeviceInfo from, long fromAddress, long sizeBytes) {
    boolean pulls = device.numberOf(to) == device.loan.number();
    if (device.hasHostMemory) {
      copyOnDevice(toAddress, fromAddress, sizeBytes);
    } else if (pulls && blocks.holds(fromAddress, sizeBytes)) {
      copyToDevice(toAddress, fromAddress, sizeBytes);
    } else if (!pulls && blocks.holds(toAddress, sizeBytes)) {
      copyToHost(toAddress, fromAddress, sizeBytes);
    } else if (sizeBytes > 0) {
      channel
          .command(pulls ? Protocol.PULL : Protocol.PUSH)
          .putLong(inWorker(pulls ? toAddress : fromAddress))
          .putLong(sizeBytes)
          .putInt(SharedNetwork.WORKER)
          .putInt(device.numberOf(pulls ? from : to))
          .putLong(pulls ? fromAddress : toAddress);
    }
  }

  @Override
  public void fill(long deviceAddress, byte value, long sizeBytes) {
    if (isHostsAlone(deviceAddress, sizeBytes)) {
      channel.finish();
      NativeMemory.fill(deviceAddress, value, sizeBytes);
    } else {
      super.fill(inWorker(deviceAddress), value, sizeBytes);
    }
  }

  /** A message has one launch at most, so that this side knows which kernel is running. */
  @Override
  public void launch(Kernel kernel, Launch launch) {
    if (channel.hasKernel()) {
      channel.flush();
    }
    super.launch(kernel, launch);
  }

  @Override
  public boolean isPageable(long hostAddress) {
    return !blocks.holds(hostAddress, 1);
  }

  /** A worker could name any address as a device's, so its place alone proves nothing. */
  @Override
  boolean isOwnMemory(long address) {
    return false;
  }

  /** Returns false for a copy whose bytes are to travel in a message. */
  private boolean copyInBulk(
      boolean toDevice, long deviceAddress, long hostAddress, long sizeBytes) {
    boolean hostIsShared = blocks.holds(hostAddress, sizeBytes);
    boolean isSmall = sizeBytes <= Protocol.MAX_INLINE_BYTES;
    if (isHostsAlone(deviceAddress, sizeBytes)
        || (!hostIsShared && !isSmall && blocks.holds(deviceAddress, sizeBytes))) {
      channel.finish();
      NativeMemory.copy(
          toDevice ? deviceAddress : hostAddress,
          toDevice ? hostAddress : deviceAddress,
          sizeBytes);
    } else if (hostIsShared) {
      channel
          .command(toDevice ? Protocol.WRITE_SHARED : Protocol.READ_SHARED)
          .putLong(inWorker(deviceAddress))
          .putLong(hostAddress)
          .putLong(sizeBytes);
      channel.flush(); // A staged copy's fence covers only what has been sent.
    } else if (!isSmall) {
      channel.finish();
      device.staged.copy(this, toDevice, deviceAddress, hostAddress, sizeBytes);
    } else {
      return false;
    }
    return true;
  }

  /** Tells whether a range is shared memory that the device cannot reach. */
  private boolean isHostsAlone(long address, long sizeBytes) {
    return !device.hasHostMemory
        && blocks.holds(address, sizeBytes)
        && blocks.kernelAddressOf(address) == 0;
  }

  /**
   * Returns the address by which the device knows its own memory, or memory that is pinned for it.
   */
  private long inWorker(long address) {
    long pinned = device.hasHostMemory ? 0 : blocks.kernelAddressOf(address);
    return pinned != 0 ? pinned : address;
  }
}
