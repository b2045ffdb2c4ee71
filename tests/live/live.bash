# shellcheck shell=bash
# Loaded by the tests in this folder in place of common.bash. It keeps the models that the caller
# named, which under `make test-live` are those of examples/local-model/serve.

models=()
for name in FZ_MODEL FZ_BASE_URL FZ_EMBED_MODEL FZ_EMBED_BASE_URL; do
	models+=("$name=${!name:?these tests need a real model: run make test-live}")
done
models+=("FZ_API_KEY=${FZ_API_KEY-}")

# shellcheck source=tests/common.bash
. "$(dirname "${BASH_SOURCE[0]}")/../common.bash"
export "${models[@]}"
