# SPDX-License-Identifier: MIT
"""Builds foundry_tt._tt, which is libtt under cffi. The compiler checks these declarations."""
import re
import sys
from pathlib import Path

from cffi import FFI  # type: ignore

HEADER = Path("../../include/uapi/drm/foundry_tt_accel.h").read_text()

builder = FFI()
builder.cdef("".join(f"#define {name} ...\n" for name in re.findall(
    r"(?m)^(?:\t|#define )(DRM_FTT_\w+)(?:,|\t)", HEADER)))
builder.cdef("""
#define TT_ANY_CARD ...
#define TT_TILE_SIDE ...

struct drm_ftt_array { ...; };
struct drm_ftt_operand { uint32_t buffer, core; uint64_t offset; };
struct drm_ftt_tensor {
    struct drm_ftt_operand at;
    uint32_t format, layout, size[4];
    unsigned long long stride[4];
};
struct drm_ftt_op { struct drm_ftt_operand out, a; struct drm_ftt_array params; ...; };
struct drm_ftt_fault { uint64_t seqno; uint32_t op; ...; };
struct drm_ftt_device_info { uint64_t dram_free_bytes; ...; };
struct tt_buffer { uint32_t handle; uint64_t size; void *data; ...; };
struct tt_group { int fd; uint32_t width, height; ...; };
struct tt_options { uint32_t timeout_ms; ...; };
struct tt_kernel { uint32_t program; ...; };
struct drm_ftt_arg { struct drm_ftt_operand operand; ...; };
struct tt_launch { struct drm_ftt_op op; struct drm_ftt_arg args[...]; ...; };

const char *tt_error(void);
int tt_open(int, int);
int tt_query(int, int, uint32_t, void *, uint32_t);
int tt_destroy(int, uint32_t);
int tt_buffer_create(int, struct tt_buffer *, uint64_t, int, uint32_t);
int tt_buffer_close(int, struct tt_buffer *);
int tt_group_create(int, struct tt_group *, uint32_t, uint32_t, uint32_t);
int tt_group_destroy(struct tt_group *);
struct drm_ftt_array tt_array(const void *, uint32_t, uint32_t);
struct drm_ftt_op tt_op_copy(struct drm_ftt_operand, struct drm_ftt_operand, uint64_t);
struct drm_ftt_op tt_op_fill(struct drm_ftt_operand, uint32_t, uint64_t);
struct drm_ftt_op tt_op_tensors(int, struct drm_ftt_array);
int tt_kernel_load(int, struct tt_kernel *, const void *, size_t);
int tt_kernel_launch(struct tt_launch *, const struct tt_kernel *, struct drm_ftt_array,
                     struct drm_ftt_array);
int tt_check(int, struct drm_ftt_array);
int tt_list_create(const struct tt_group *, struct drm_ftt_array, uint32_t *);
int tt_submit(const struct tt_group *, uint32_t, const struct tt_options *, uint64_t *);
int tt_submit_ops(const struct tt_group *, struct drm_ftt_array, const struct tt_options *,
                  uint64_t *);
int64_t tt_deadline(uint32_t);
int tt_wait(const struct tt_group *, uint64_t, int64_t, struct drm_ftt_fault *);
uint64_t tt_tiled_bytes(int, uint32_t, uint32_t);
int tt_tilize(void *, int, const float *, uint32_t, uint32_t, size_t);
""")
# libtt is built in, so that a wheel needs nothing but the driver.
builder.set_source(
    "foundry_tt._tt", "#include <tt.h>",
    sources=sorted(map(str, Path("../libtt").glob("*.c"))),
    include_dirs=["../libtt", "../../include/uapi"],
    define_macros=[("_GNU_SOURCE", "1"), ("_FILE_OFFSET_BITS", "64")],
    extra_compile_args=["-fopenmp-simd"], extra_link_args=["-Wl,-Bsymbolic"],
    py_limited_api=True)

if __name__ == "__main__":
    builder.emit_c_code(sys.argv[1])
