package dev.gantry.api;

/**
 * How a vendor's own interface knows a device. A handle is 0 where it has no such thing.
 *
 * @param runtime the interface: {@code cuda}, {@code hsa}, {@code level_zero} or {@code host}
 * @param platform a {@code ze_driver_handle_t}
 * @param device a {@code CUdevice}, {@code hsa_agent_t} or {@code ze_device_handle_t}
 * @param context a {@code CUcontext} or {@code ze_context_handle_t}
 */
public record NativeHandles(String runtime, long platform, long device, long context) {}
