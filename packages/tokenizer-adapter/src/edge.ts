// Not public. The entries that the build writes for edge runtimes hand in the kernel through this one.
export { useKernelModule } from "./engine/kernel/instantiate.js";
