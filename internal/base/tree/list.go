package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// A Node is a file, link or folder as it was listed.
type Node struct {
	Name     string
	Type     fs.FileMode
	Stamp    Stamp  // zero if it has gone
	Children []Node // sorted by name
}

// List returns all that lies at a path, on every core and without following links. It leaves empty a folder that cannot be
// read, and one for which passOver, which must be safe for concurrent use, is true.
func List(path string, passOver func(folder string) bool) Node {
	info, err := os.Lstat(path)
	if err != nil {
		return Node{}
	}
	top := Node{Name: info.Name(), Type: info.Mode().Type(), Stamp: stampAt(path, false)}
	l := lister{passOver: passOver, helpers: make(chan struct{}, runtime.GOMAXPROCS(0))}
	l.fill(&top, path)
	l.pending.Wait()
	return top
}

type lister struct {
	passOver func(folder string) bool
	helpers  chan struct{} // bounds the goroutines, and so the open folders
	pending  sync.WaitGroup
}

func (l *lister) fill(node *Node, path string) {
	if !node.Type.IsDir() || l.passOver(path) {
		return
	}
	entries, _ := os.ReadDir(path)
	folder := openFolder(path)
	node.Children = make([]Node, len(entries))
	for i, entry := range entries {
		node.Children[i] = Node{Name: entry.Name(), Type: entry.Type(), Stamp: folder.stamp(entry.Name())}
	}
	folder.close()
	for i := range node.Children {
		child := &node.Children[i]
		if !child.Type.IsDir() {
			continue
		}
		select {
		case l.helpers <- struct{}{}:
			l.pending.Go(func() {
				l.fill(child, filepath.Join(path, child.Name))
				<-l.helpers
			})
		default:
			l.fill(child, filepath.Join(path, child.Name))
		}
	}
}

// Listings are those that have been made already, by the path without links at which each starts.
type Listings map[string]Node
