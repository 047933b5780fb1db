# SPDX-License-Identifier: GPL-2.0-only
# A distribution's llama.cpp with the backend loaded. LLAMA_FROM=debian or conda says whose.

# Debian's has more commands and faster CPU code, but its packages come and go.
LLAMA_FROM ?= $$(tools/llama/fetch debian >/dev/null && echo debian || echo conda)

.PHONY: llama demo-llama
llama:
	made=$$(tools/llama/build $(LLAMA_FROM)) && ln -sfn "$${made##*/}" $(B)/llama
	echo "$(B)/llama/bin has $$(cat $(B)/llama/package/version)"

# MODEL, PROMPT and TOKENS reach the script through the environment, so they need no quoting.
demo-llama: llama
	tools/llama/demo
