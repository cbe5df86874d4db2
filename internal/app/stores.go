package app

// stores are the app's proposal store and writer.
type stores struct{}

func (*stores) close() error { return nil }
