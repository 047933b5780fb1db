# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# How tools/vm/run boots one of Debian's kernels under QEMU, in software emulation.

link=/dev/vport0p1

prepare_guest() {
	tree=$("$vm/debian" tree)
	if [ "$kernel" = dmem ]; then
		image=$("$vm/kernel" dmem)
		release=$(<"$image/include/config/kernel.release") image+=/arch/x86/boot/bzImage
	else
		release=$("$vm/debian" release "$kernel") image=$tree/usr/lib/modules/$release/vmlinuz
	fi
	export FTT_DEBIAN=$tree
	bridge_options+=(--qemu "$run/monitor.in")
	initramfs=$cache/initramfs-$({ echo "$tree $release"; cat "$vm"/{qemu.sh,initramfs}; } | key)
	once "$initramfs" make_initramfs
}

# Besides what reaches the host's files, it loads what the driver needs of Debian's modules.
make_initramfs() {
	local module count=100

	mkdir -p "$1/root/modules"
	cp "$tree/usr/bin/busybox" "$1/root"
	cp "$vm/initramfs" "$1/root/init"
	[ "$kernel" = dmem ] || /sbin/modprobe -C /dev/null -d "$tree" -S "$release" --show-depends \
		-a virtio_pci virtio_console 9pnet_virtio 9p drm |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		xz -dc "$module" >"$1/root/modules/$count.ko"
		count=$((count + 1))
	done
	(cd "$1/root" && find . | cpio --quiet -o -H newc >../image)
}

guest_command() {
	local card libraries=$tree/usr/lib/x86_64-linux-gnu
	# Otherwise a suspend resets the device, which the root file system does not survive.
	local lasting=bus=rig,x-pcie-pm-no-soft-reset=on

	mkfifo "$run"/monitor.{in,out}
	kernel_options+=(console=ttyS0 quiet loglevel=5 no_timer_check intel_iommu=on iommu.strict=1
		mitigations=off cryptomgr.notests "ftt_run=$run")
	guest=(env "QEMU_MODULE_DIR=$libraries/qemu" "$libraries/ld-linux-x86-64.so.2"
		--library-path "$libraries" "$tree/usr/bin/qemu-system-x86_64"
		-L "$tree/usr/share/qemu" -L "$tree/usr/share/seabios"
		-M "q35,memory-backend=ram,sata=off,smbus=off,i8042=off" -accel tcg -cpu qemu64
		-m "$mem" -object "memory-backend-memfd,id=ram,size=$mem,share=on"
		-nodefaults -no-user-config -nic none -display none -no-reboot
		-device "intel-iommu,caching-mode=on,intremap=on"
		-serial stdio -monitor "pipe:$run/monitor"
		-chardev "pipe,id=link,path=$run/link"
		-fsdev "local,id=host,path=/,security_model=none,multidevs=remap"
		-device "pcie-root-port,id=rig,chassis=0,x-speed=5"
		-device "virtio-serial-pci,addr=0.0,multifunction=on,$lasting"
		-device "virtio-9p-pci,addr=0.1,fsdev=host,mount_tag=host,$lasting"
		-device "virtserialport,chardev=link"
		-kernel "$image" -initrd "$initramfs/image"
		-append "${kernel_options[*]}")
	if ((icount)); then
		guest+=(-smp 1 -icount shift=0)
	else
		guest+=(-smp 2)
	fi
	((!pciehp)) || guest+=(-global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off)
	# After a bus reset Linux waits for a faster port to report its link, which QEMU's never does.
	for ((card = 0; card < cards; card++)); do
		guest+=(-device "pcie-root-port,id=port$card,chassis=$((card + 1)),x-speed=5" -device
			"{\"driver\": \"vfio-user-pci\", \"id\": \"card$card\", \"bus\": \"port$card\",
			\"socket\": {\"type\": \"unix\", \"path\": \"$run/card$card.socket\"}}")
	done
}
