# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# How tools/vm/run boots User-Mode Linux.

VIRTIO_PCI_ID=1234
link=/dev/ttyS0

prepare_guest() {
	kernel_dir=$("$vm/kernel" "$kernel")
	read -r release <"$kernel_dir/include/config/kernel.release"
}

guest_command() {
	local card

	guest=("$kernel_dir/linux" "mem=$mem" rootfstype=hostfs rootflags=/ rw "init=$run/init"
		"uml_dir=$run" con=null "con0=null,fd:1" ssl=null "ssl0=fd:3,fd:4"
		"${kernel_options[@]}")
	for ((card = 0; card < cards; card++)); do
		guest+=("virtio_uml.device=$run/card$card.socket:$VIRTIO_PCI_ID")
	done
}
