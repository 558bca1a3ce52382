#!/usr/bin/env bash
# Makes the Python environments of the opt-in tests (`npm run test:heavy`): all of them, or those that are named.
# The trainers pin different versions of transformers, so each has its own. They share one torch, which uv links.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=${TOKENPREP_ENVIRONMENTS:-.venv-trainers}
torch=torch==2.13.0

packages_of() {
  case $1 in
    trl) echo $torch trl==1.21.0 megatron-core==0.16.1 onnx torchvision pillow ;;
    axolotl) echo $torch axolotl==0.19.0 ;;
    llama-factory) echo $torch llamafactory==0.9.5 ;;
    datatrove) echo 'datatrove[ray]' orjson ;;
    *) echo "There is no environment named $1." >&2 && return 2 ;;
  esac
}

if ! command -v uv >/dev/null; then
  python3 -m pip install --quiet --target "$folder/uv" uv
  PATH=$folder/uv/bin:$PATH
fi

(($#)) || set -- trl axolotl llama-factory datatrove
for name in "$@"; do
  packages=$(packages_of "$name")
  uv venv --quiet --allow-existing --python 3.11 "$folder/$name"
  (set -f && uv pip install --quiet --python "$folder/$name/bin/python" $packages)
  echo "$folder/$name is ready."
done

command -v sbatch >/dev/null || echo "For the Slurm test, also run: apt-get install slurm-wlm munge"
