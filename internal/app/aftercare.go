package app

// aftercare is the app's contract owner.
type aftercare struct{}

func (*aftercare) close() error { return nil }
