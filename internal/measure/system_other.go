//go:build !linux

package measure

import "github.com/synthls/synthls/internal/base/tree"

// canLayer is false, since only Linux has overlays.
func canLayer(tree.Stamp, *tree.Node) bool { return false }

// A watcher knows nothing here, so every folder of a copy is looked at after each command.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) close()                    {}
func (*watcher) add(_, _ string)           {}
func (*watcher) written() ([]string, bool) { return nil, false }
