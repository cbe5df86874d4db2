// Command git stands in for Git for Windows. It has the test run Linux's git, and passes on what that says.
package main

import (
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"strings"
)

func main() {
	address, secret, _ := strings.Cut(os.Getenv("WINETEST_GIT"), " ")
	connection, err := net.Dial("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.Getwd()
	request, _ := json.Marshal(map[string]any{"Secret": secret, "Args": os.Args[1:], "Dir": dir, "Env": os.Environ()})
	connection.Write(append(request, '\n'))
	go func() {
		io.Copy(connection, os.Stdin)
		connection.(*net.TCPConn).CloseWrite()
	}()
	for replies := json.NewDecoder(connection); ; {
		var reply struct {
			Stdout, Stderr []byte
			Status         *int
		}
		if err := replies.Decode(&reply); err != nil {
			log.Fatal(err)
		}
		os.Stdout.Write(reply.Stdout)
		os.Stderr.Write(reply.Stderr)
		if reply.Status != nil {
			os.Exit(*reply.Status)
		}
	}
}
