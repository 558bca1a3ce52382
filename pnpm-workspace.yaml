packages:
  - packages/*
  - benchmarks
  - playground
  - testing

# An optional peer must stay optional: nothing installs it unasked.
autoInstallPeers: false

# onnxruntime-node's script downloads CUDA libraries; the others' are not needed.
ignoredBuiltDependencies:
  - esbuild
  - onnxruntime-node
  - pnpm
  - protobufjs
  - sharp
