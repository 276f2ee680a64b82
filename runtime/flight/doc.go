// Package flight makes recordings of the events that generated code commits, and
// reads them back.
//
//	rec, err := flight.Start(flight.Options{Path: "app.jfr"})
//	if err != nil {
//		return err
//	}
//	defer rec.Stop()
//
// A recording streams to a file, rotates through a folder, or keeps a ring in
// memory until [Recording.Dump] asks for it. Several can run at once, each with
// its own settings and buffer.
//
// Importing the package starts nothing.
package flight
