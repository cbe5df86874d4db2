package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// listeningAddresses returns where this machine's servers listen, as socketAddress spells it. It leaves out the services
// of the system, such as those that look up names, which any program may ask.
func listeningAddresses() map[string]bool {
	const listen, dns = "0A", 53
	addresses := map[string]bool{}
	for _, socket := range append(sockets("tcp"), sockets("tcp6")...) {
		_, digits, _ := strings.Cut(socket[1], ":")
		if port, _ := strconv.ParseUint(digits, 16, 16); socket[3] == listen && port != dns {
			addresses[fmt.Sprint("localhost:", port)] = true
		}
	}
	for _, socket := range sockets("unix") {
		if name := strings.Join(socket[7:], " "); name != "" && !holds([]string{"/run", "/var/run", "/dev"}, name) {
			addresses[name] = true
		}
	}
	return addresses
}

// sockets returns the fields of each row in one of the kernel's tables.
func sockets(table string) (rows [][]string) {
	content, _ := os.ReadFile("/proc/net/" + table) // a kernel may lack IPv6
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) >= 7 && strings.HasSuffix(fields[0], ":") {
			rows = append(rows, fields)
		}
	}
	return rows
}

// socketAddress spells a sockaddr on this machine. It is empty for any other.
func socketAddress(raw []byte) string {
	if len(raw) < 4 {
		return ""
	}
	var host netip.Addr
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_UNIX:
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		return string(name)
	case family == unix.AF_INET && len(raw) >= 8:
		host = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= 24:
		host = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	if !host.IsLoopback() && !host.IsUnspecified() {
		return ""
	}
	return fmt.Sprint("localhost:", binary.BigEndian.Uint16(raw[2:]))
}
