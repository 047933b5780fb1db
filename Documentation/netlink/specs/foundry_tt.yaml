# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: foundry_tt

protocol: genetlink

uapi-header: linux/foundry_tt_netlink.h

doc: |
  The cards of the foundry_tt driver, their clients, and what happens to them.

  A caller may see a process if it is in the caller's pid namespace, and if it
  has the effective user that opened the socket or the caller has CAP_SYS_PTRACE.

definitions:
  -
    name: event
    type: enum
    value-start: 1
    entries:
      - name: card-added
        doc: The driver has bound to a card.
      - name: card-removed
        doc: It has been unbound, or the card unplugged.
      - name: timeout
        doc: A job overran, which ended its group.
      - name: failure
        doc: A job failed in another way, which ended its group.
      - name: quarantine
        doc: A core is out of service until the next chip reset.
      - name: reset
        doc: The chip was reset or, if there is an error, could not be.
      - name: eviction
        doc: An administrator ended a client's work and closed its handles.
  -
    name: cause
    type: enum
    value-start: 1
    entries:
      - name: timeout
        doc: The job overran.
      - name: kernel
        doc: A kernel returned an error code, or trapped.
      - name: stack
        doc: A kernel overflowed its stack.
      - name: protocol
        doc: The card reported something impossible.
      - name: reset
        doc: The job was lost to a chip reset, which may have failed.
      - name: removed
        doc: The driver left the card.
      - name: no-boot
        doc: The core does not boot.
      - name: miscomputes
        doc: The core failed its health check.
      - name: requested
        doc: A process or the PCI core asked for it.
      - name: unresponsive
        doc: The chip had stopped answering.
      - name: no-cores
        doc: Quarantine left a shared group no room.
  -
    name: state
    type: enum
    entries:
      - name: ready
        doc: The card can take work.
      - name: resetting
        doc: Its chip is being reset, or has hung and is about to be.
      - name: arc-silent
        doc: Its management processor did not answer the latest message.
      - name: out-of-service
        doc: A reset has failed, and none has succeeded since.
  -
    name: resource
    type: enum
    entries:
      - name: cores
        doc: Cores in exclusive groups, or waited for.
      - name: dram
        doc: Bytes of the cards' DRAM.
      - name: host
        doc: Bytes of host memory, the driver's records included.
      - name: timeout
        doc: The longest timeout of a job, in milliseconds; at least 1.

attribute-sets:
  -
    name: limit
    attributes:
      -
        name: resource
        type: u32
        enum: resource
      -
        name: value
        doc: The limit, for all cards together; 2^64 - 1 for none.
        type: uint
      -
        name: inherited
        doc: The user has no such limit of their own, so this is the default.
        type: flag
      -
        name: used
        type: uint
  -
    name: bank
    attributes:
      -
        name: index
        type: u32
      -
        name: bytes
        type: uint
      -
        name: free-bytes
        type: uint
  -
    name: foundry_tt
    attributes:
      -
        name: card
        doc: The N of /dev/accel/accelN.
        type: u32
      -
        name: pci
        doc: The card's PCI address.
        type: string
      -
        name: board
        type: string
      -
        name: error
        doc: A positive errno. Why a card is out of service, or a reset failed.
        type: u32
      -
        name: grid-width
        type: u32
      -
        name: grid-height
        type: u32
      -
        name: resets
        doc: Chip resets since the driver bound.
        type: u32
      -
        name: bank
        type: nest
        nested-attributes: bank
        multi-attr: true
      -
        name: cores
        doc: |
          The cores in a client's exclusive groups, or in all of a card's. Core
          (x, y) is bit y * grid-width + x, counted from the low bit of the first byte.
        type: binary
      -
        name: quarantined
        doc: The cores that are out of service, in the same form.
        type: binary
      -
        name: client
        doc: An open file, by the drm-client-id of its fdinfo; zero for the kernel.
        type: uint
      -
        name: pid
        doc: The process, as the receiver's pid namespace numbers it.
        type: u32
      -
        name: uid
        doc: Its effective user, as the receiver's user namespace numbers it.
        type: u32
      -
        name: comm
        doc: Its name, which can be any bytes.
        type: binary
      -
        name: busy-ns
        doc: Time with a job running, summed over the client's cores.
        type: uint
      -
        name: dram-bytes
        type: uint
      -
        name: l1-bytes
        type: uint
      -
        name: host-bytes
        type: uint
      -
        name: event
        type: u32
        enum: event
      -
        name: cause
        type: u32
        enum: cause
      -
        name: time-ns
        doc: When it happened, on CLOCK_REALTIME.
        type: uint
      -
        name: job
        doc: The sequence number of the first job that did not succeed.
        type: uint
      -
        name: x
        doc: The column, in the card's grid, of the core at fault.
        type: u32
      -
        name: y
        doc: Its row.
        type: u32
      -
        name: message
        doc: One sentence in ASCII. The wording is not ABI.
        type: string
      -
        name: state
        type: u32
        enum: state
      -
        name: limit
        type: nest
        nested-attributes: limit
        multi-attr: true
      -
        name: evicted
        doc: How many clients were evicted.
        type: u32
      -
        name: shared-cores
        doc: The cores on which a client's shared groups are at work, in the form of cores.
        type: binary
      -
        name: shared-groups
        doc: How many shared groups it has.
        type: u32
      -
        name: waiting-groups
        doc: How many of those have work, and wait for a turn.
        type: u32
      -
        name: waiting-cores
        doc: How many cores it waits for, to make groups.
        type: u32
      -
        name: wait-ns
        doc: Time for which its shared groups have waited for turns, summed over them.
        type: uint

operations:
  list:
    -
      name: card-get
      doc: Describe one card, or all.
      attribute-set: foundry_tt
      do:
        request:
          attributes: [card]
        reply: &card
          attributes: [card, pci, board, error, grid-width, grid-height, resets, bank, cores,
                       quarantined, state]
      dump:
        reply: *card
    -
      name: client-get
      doc: |
        List the open files of one card or of all, and the kernel while it has
        cores. Of a process that the caller may not see, only the cores, the
        shared groups and what it waits for are told.
      attribute-set: foundry_tt
      dump:
        request:
          attributes: [card]
        reply:
          attributes: [card, client, cores, pid, uid, comm, busy-ns, dram-bytes, l1-bytes,
                       host-bytes, shared-cores, shared-groups, waiting-groups, waiting-cores,
                       wait-ns]
    -
      name: identify
      doc: |
        Have the events that this socket receives name the processes that the
        caller may see. A socket has no pid namespace, so until then they name none.
        Without CAP_SYS_PTRACE a user may have 64 such sockets; more get EMFILE.
      attribute-set: foundry_tt
      do: {}
    -
      name: event-ntf
      doc: |
        Something happened. The message about a process's job goes only to
        those who may see the process.
      attribute-set: foundry_tt
      mcgrp: events
      event:
        attributes: [event, time-ns, card, pci, cause, error, client, job, x, y, pid, uid, comm,
                     message]
    -
      name: limit-get
      doc: |
        List the default limits, which have no uid, and then each user who has a
        limit or uses a card. Other users than the caller's own are listed only
        with CAP_SYS_ADMIN or CAP_SYS_PTRACE.
      attribute-set: foundry_tt
      dump:
        reply:
          attributes: [uid, limit]
    -
      name: limit-set
      doc: |
        Change some limits of a user or, without a uid, the default ones. A limit
        without a value is taken away. It needs CAP_SYS_ADMIN.
      attribute-set: foundry_tt
      do:
        request:
          attributes: [uid, limit]
    -
      name: evict
      doc: |
        Evict one client, or each that a user opened or used last, from one card
        or all. It needs CAP_SYS_ADMIN, and gives ESRCH if there is no such client.
        The reply comes once their jobs have stopped, with the host memory that
        their processes still have mapped.
      attribute-set: foundry_tt
      do:
        request:
          attributes: [card, client, uid]
        reply:
          attributes: [evicted, host-bytes]

mcast-groups:
  list:
    -
      name: events
