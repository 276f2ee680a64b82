// Package other is a second catalog, which uses two of testevents' names for
// other layouts, as a later version of it might.
package other

//go:generate go run ../../../../cmd/eventgen --out .
