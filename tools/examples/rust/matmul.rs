// SPDX-License-Identifier: MIT
//! Multiplies two matrices through the ioctls, with no crate, on a 64-bit host.
//!
//!     rustc --edition 2021 matmul.rs && ./matmul [/dev/accel/accelN]
//!
//! The structs are those of <drm/foundry_tt_accel.h>. A struct may stop after the last field
//! that is needed: the driver reads the rest as zero.

use std::fs::File;
use std::io::{Error, Read, Result};
use std::mem::size_of;
use std::os::raw::{c_int, c_ulong};
use std::os::unix::io::AsRawFd;

const M: usize = 64;
const K: usize = 96;
const N: usize = 32;

const BO_CREATE: usize = 1;
const GROUP_CREATE: usize = 3;
const SUBMIT: usize = 7;
const PLACE_HOST: u32 = 5;
const OP_MATMUL: u32 = 5;
const GROUP_WAIT: u32 = 1;
const SUBMIT_EVENT: u32 = 1;

const DRM_COMMAND_BASE: usize = 0x40;
const READ_WRITE: u8 = 3;
const MAP_SHARED: c_int = 1;
const POLLIN: i16 = 1;

#[repr(C)]
struct PollFd { fd: c_int, events: i16, revents: i16 }

extern "C" {
    fn ioctl(fd: c_int, request: c_ulong, ...) -> c_int;
    fn mmap(at: *mut u16, len: usize, prot: c_int, flags: c_int, fd: c_int, from: u64) -> *mut u16;
    fn poll(fds: *mut PollFd, count: c_ulong, timeout: c_int) -> c_int;
}

#[repr(C)]
#[derive(Default)]
struct BoCreate {
    size: u64, alignment: u64, address: u64,
    placement: u32, target: u32, flags: u32, handle: u32, offset: u64,
}

#[repr(C)]
#[derive(Default)]
struct GroupCreate { flags: u32, cores: u32, width: u32, height: u32, l1_bytes: u32, handle: u32 }

#[repr(C)]
#[derive(Default, Clone, Copy)]
struct Operand { buffer: u32, core: u32, offset: u64 }

#[repr(C)]
#[derive(Default)]
struct Op {
    kind: u32, flags: u32, out: Operand, a: Operand, b: Operand,
    bytes: u64, m: u32, n: u32, k: u32, format: u32,
}

#[repr(C)]
#[derive(Default)]
struct Array { address: u64, count: u32, stride: u32 }

#[repr(C)]
#[derive(Default)]
struct Submit { group: u32, list: u32, ops: Array, after: Array, flags: u32, timeout_ms: u32 }

/// Every argument starts with the address of a struct drm_ftt_error, which this adds.
fn call<T>(card: &File, number: usize, fields: T) -> Result<T> {
    #[repr(C)]
    struct Arg<T>(*mut u8, T);

    let mut error = [0u8; 256];
    let mut arg = Arg(error.as_mut_ptr(), fields);
    let request = (READ_WRITE as usize) << 30 | size_of::<Arg<T>>() << 16
        | (b'd' as usize) << 8 | (DRM_COMMAND_BASE + number);
    // SAFETY: the request carries the argument's size, and both it and `error` outlive the call.
    if unsafe { ioctl(card.as_raw_fd(), request as c_ulong, &mut arg) } == 0 {
        return Ok(arg.1);
    }
    let cause = Error::last_os_error();
    let reason = String::from_utf8_lossy(&error[4..]);
    Err(Error::new(cause.kind(), format!("{cause}: {}", reason.trim_end_matches('\0'))))
}

/// bf16 tiles in a mapped host buffer. Its sides are multiples of 32.
struct Matrix { operand: Operand, data: *mut u16, rows: usize, columns: usize }

impl Matrix {
    fn new(card: &File, rows: usize, columns: usize, fill: fn(usize, usize) -> f32)
           -> Result<Self> {
        let size = 2 * rows * columns;
        let bo = BoCreate { size: size as u64, placement: PLACE_HOST, ..Default::default() };
        let bo = call(card, BO_CREATE, bo)?;
        // SAFETY: the kernel picks an address that nothing else uses.
        let data = unsafe {
            mmap(std::ptr::null_mut(), size, READ_WRITE.into(), MAP_SHARED, card.as_raw_fd(),
                 bo.offset)
        };
        if data as isize == -1 {
            return Err(Error::last_os_error());
        }
        let operand = Operand { buffer: bo.handle, ..Default::default() };
        let matrix = Matrix { operand, data, rows, columns };
        for (row, column) in places(rows, columns) {
            // SAFETY: at() stays inside the mapping.
            unsafe { *matrix.at(row, column) = (fill(row, column).to_bits() >> 16) as u16 };
        }
        Ok(matrix)
    }

    /// A tile is four 16 x 16 faces.
    fn at(&self, row: usize, column: usize) -> *mut u16 {
        assert!(row < self.rows && column < self.columns);
        let tile = row / 32 * (self.columns / 32) + column / 32;
        let face = row % 32 / 16 * 2 + column % 32 / 16;
        self.data.wrapping_add(tile * 1024 + face * 256 + row % 16 * 16 + column % 16)
    }

    fn get(&self, row: usize, column: usize) -> f32 {
        // SAFETY: at() stays inside the mapping.
        f32::from_bits(u32::from(unsafe { *self.at(row, column) }) << 16)
    }
}

fn places(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows * columns).map(move |i| (i / columns, i % columns))
}

/// Sleeps until the file has an event, and returns how that job ended.
fn wait(mut card: &File) -> Result<()> {
    let mut waiting = PollFd { fd: card.as_raw_fd(), events: POLLIN, revents: 0 };
    let mut event = [0u8; 4096];
    // SAFETY: there is one PollFd.
    if unsafe { poll(&mut waiting, 1, -1) } < 0 {
        return Err(Error::last_os_error());
    }
    let length = card.read(&mut event)?;
    match i32::from_ne_bytes(event[..length][28..32].try_into().unwrap()) {
        0 => Ok(()),
        errno => Err(Error::from_raw_os_error(errno)),
    }
}

fn main() -> Result<()> {
    let node = std::env::args().nth(1).unwrap_or_else(|| "/dev/accel/accel0".into());
    let card = File::options().read(true).write(true).open(node)?;

    // Small whole numbers, whose products bf16 holds exactly.
    let a = Matrix::new(&card, M, K, |i, k| ((i * i + 5 * k) % 67 % 3) as f32 - 1.0)?;
    let b = Matrix::new(&card, K, N, |k, j| ((k * j + k) % 37 % 5) as f32 - 2.0)?;
    let c = Matrix::new(&card, M, N, |_, _| f32::NAN)?;

    let group = GroupCreate { flags: GROUP_WAIT, cores: 2, ..Default::default() };
    let group = call(&card, GROUP_CREATE, group)?.handle;
    let op = Op {
        kind: OP_MATMUL, out: c.operand, a: a.operand, b: b.operand,
        m: M as u32, n: N as u32, k: K as u32, ..Default::default()
    };
    let ops = Array { address: &op as *const Op as u64, count: 1, stride: size_of::<Op>() as u32 };
    call(&card, SUBMIT, Submit { group, ops, flags: SUBMIT_EVENT, ..Default::default() })?;
    wait(&card)?;

    let product = |i, j| (0..K).map(|k| a.get(i, k) * b.get(k, j)).sum::<f32>();
    let wrong = places(M, N).filter(|&(i, j)| c.get(i, j) != product(i, j)).count();
    println!("{M} x {K} times {K} x {N}: {wrong} wrong");
    std::process::exit((wrong != 0).into())
}
