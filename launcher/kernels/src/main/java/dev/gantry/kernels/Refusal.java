package dev.gantry.kernels;

/** Why a kernel cannot run on the host device. The message follows the kernel's name. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason);
  }
}
