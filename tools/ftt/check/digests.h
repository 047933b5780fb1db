/* SPDX-License-Identifier: GPL-2.0-only */
/* The model's results for the problems in problem.c. "make digests" writes this file. */
{ "add", 0x0f194b6a03a09676 },
{ "mul", 0x0fef5c2ad3972f40 },
{ "matmul", 0xdeff438823270947 },
{ "matmul of one row", 0xb684c83ad1e3b94d },
{ "matmul by bfp8", 0xd73e1b59cde308b6 },
{ "matmul by bfp4", 0xd73e1b59cde308b6 },
{ "rms_norm", 0xbf6490b166ccf025 },
{ "shared matmul", 0xe4f7ac30e71ace9a },
{ "wide add", 0x825e189a57bb8561 },
{ "wide matmul", 0xab8bc4a3d0716eb0 },
